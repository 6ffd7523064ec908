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
  sequential: Your code waits for each fetch before it starts the next. Start all of them first, and then wait.
  error-swallowed: >-
    The HTTP 500 does not reach the caller. `urlopen` raises by itself, but `requests`, `httpx` and `aiohttp` need
    `raise_for_status()`. An exception in a thread or a task also has to be passed on.
  raised: >-
    Read the exception's message, and then your line above. If the scenario has two calls, look for something that works
    only once, such as closing a global pool.
  wrong-result: >-
    The list must hold one whole body for each URL, unchanged, and decoded as UTF-8 only when all of it has come. Does
    your code also work for equal URLs, an empty body, and a second call, even after a call that failed?

limits:
  cpu_seconds: 8
  memory_mb: 1024

further_hints:
  - Split the work in two. One step starts every fetch, and a later one collects the results in the same order.
  - If 3 fetches are fast and 50 are not, look up how many workers or connections your pool has by default.
  - >-
    Look at `map` on a `ThreadPoolExecutor` with a worker for each URL, or at `asyncio.gather` with an async
    HTTP client. Both keep the order and pass exceptions on. Remember the empty list.

ways_to_solve: |
  - **A thread for each URL,** with `ThreadPoolExecutor.map`. It is the smallest change, and works with any blocking
    library. Each thread needs memory, so this suits hundreds of URLs, and not many thousands.
  - **`asyncio.gather` with `aiohttp` or `httpx`.** One thread can hold thousands of requests, but every call in it
    must be one that you can await.
  - **A `TaskGroup`** does the same, and cancels the other requests when one fails.
  - **`run_in_executor`** lets async code use a blocking library. Give it a pool of your own: the default one is small.

quiz:
  - question: A function takes 3.0 s by `time.perf_counter()` and 0.02 s by `time.process_time()`. What is it doing?
    choices:
      - Mostly computing, so it needs more cores.
      - Mostly waiting, so its waits could overlap.
      - Nothing can be said, as the two clocks should agree.
    answer: 2
    why: "`process_time` counts only the time spent computing. The other 2.98 s went by without using the CPU."
    why_not:
      1: Computing would show in `process_time`, and that is only 0.02 s. More cores do not make a wait shorter.
      3: The two clocks measure different things. They agree only while one thread computes all the time.
  - question: Fetches of 1, 2 and 3 seconds all start at once. When are all three done?
    choices: [After 6 s., After 2 s., After 3 s.]
    answer: 3
    why: Waits that overlap take as long as the longest one.
    why_not:
      1: That is the sum, which they would take one after another.
      2: That is the average. The longest fetch still has a second to go.
  - question: Three coroutines each call `requests.get` on a one-second page. How long does gathering them take?
    choices:
      - 3 s, because each call blocks the loop.
      - 1 s, because `gather` runs them together.
    answer: 1
    why: The loop can switch only at an `await`, and `requests.get` has none.
    why_not:
      2: "`gather` makes three tasks, but they share one thread. A task that blocks gives the others no turn."
