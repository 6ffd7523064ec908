title: Blocking fetches to concurrent ones
file: fetcher.py
entry: fetch_all
provides: [slow_web.py]
packages:
  aiohttp: aiohttp==3.14.5
  httpx: httpx==0.29.0
  requests: requests==2.34.2

checks:
  - {id: order, title: Bodies come in the order of the URLs, points: 1}
  - {id: once, title: Each URL is fetched once, points: 1}
  - {id: overlap, title: Some of 10 fetches overlap, points: 2, aim: true}
  - {id: three, title: 3 fetches take about a second, points: 1}
  - {id: fifty, title: 50 fetches take about a second, points: 3, aim: true}
  - {id: error, title: An HTTP 500 raises, points: 1}
  - {id: empty, title: No URLs gives an empty list, points: 1}

hints:
  sequential: A fetch is nearly all waiting. What could your program start in the meantime?
  error-swallowed: Does your HTTP library raise on a 500 by itself? If it does, where does that exception go?

limits:
  cpu_seconds: 8
  memory_mb: 1024
