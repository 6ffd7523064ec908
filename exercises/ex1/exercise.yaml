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

further_hints:
  - Split the work in two. One step starts every fetch, and a later one collects the results in the same order.
  - If 3 fetches are fast and 50 are not, look up how many workers or connections your pool has by default.
  - >-
    Look at `map` on a `ThreadPoolExecutor` with a worker for each URL, or at `asyncio.gather` with an async
    HTTP client. Both keep the order and pass exceptions on. Mind the empty list.

quiz:
  - question: A function takes 3.0 s by `time.perf_counter()` and 0.02 s by `time.process_time()`. What is it doing?
    choices:
      - Mostly computing, so it needs more cores.
      - Mostly waiting, so its waits could overlap.
      - Nothing can be said, as the two clocks should agree.
    answer: 2
    why: "`process_time` counts only the time spent computing. The other 2.98 s went by without using the CPU."
  - question: Fetches of 1, 2 and 3 seconds all start at once. When are all three done?
    choices: [After 6 s., After 2 s., After 3 s.]
    answer: 3
    why: Waits that overlap take as long as the longest one.
  - question: Three coroutines each call `requests.get` on a one-second page. How long does gathering them take?
    choices:
      - 3 s, because each call blocks the loop.
      - 1 s, because `gather` runs them together.
    answer: 1
    why: The loop can switch only at an `await`, and `requests.get` has none.
