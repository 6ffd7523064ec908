title: A basket, in three modules
file: basket/checkout.py
entry: total
provides: [shop]
services: [shop.catalogue.Catalogue]

checks:
  - {id: sum, title: The total is right, points: 1.5}
  - {id: overlap, title: 4 prices take about a second, points: 4, aim: true}
  - {id: once, title: Each item is looked up once, points: 3}
  - {id: convert, title: Amounts are converted and rounded, points: 1.5}

hints:
  sequential: Each lookup waits for the one before it. Start them all first, and hold no shared lock while one waits.
  repeated-work: Two threads asked for the same item. Note that a lookup has begun before you wait for it.
