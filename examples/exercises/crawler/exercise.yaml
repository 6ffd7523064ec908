title: A polite crawler
file: crawler.py
entry: crawl

checks:
  - {id: pages, title: Each page is fetched once, points: 3}
  - {id: fast, title: Requests overlap, points: 4, aim: true}
  - {id: polite, title: At most `limit` requests run at once, points: 3}

hints:
  repeated-work: Two pages can link to the same page. Mark a URL as seen when you find it, not when it has arrived.
