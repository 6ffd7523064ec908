title: CPU work to a process pool
file: cruncher.py
entry: crunch_all
provides: [workload.py]
work: [workload.crunch]

checks:
  - {id: order, title: Results come in the order of the jobs, points: 1}
  - {id: overlap, title: Some of 8 jobs run in parallel, points: 2, aim: true}
  - {id: all-cores, title: 8 jobs use all 4 cores, points: 2, aim: true}
  - {id: uneven, title: Uneven jobs keep the cores busy, points: 2}
  - {id: many, title: 100 small jobs share a few workers, points: 1}
  - {id: error, title: A bad job's ValueError reaches the caller, points: 1}
  - {id: empty, title: No jobs gives an empty list, points: 1}

hints:
  sequential: Your code waits for each job before it starts the next. Hand out all the jobs first, and then wait.
  deadlock: >-
    This wait never ends. A worker cannot end while its results fill a queue that nobody reads, and a `get` waits for
    ever if nothing more will come. Who should end this wait, and what are they waiting for?
  raised: >-
    Read the exception's message, and then your line above. If the scenario has two calls, look for something that works
    only once, such as `set_start_method` or closing a global pool.
  wrong-result: >-
    The list must hold one result for each job. Does your code also work for one job, equal jobs, and a second call?

limits:
  cpu_seconds: 8
  memory_mb: 1024

further_hints:
  - Threads take turns at running Python code. What you hand the jobs to has to be a process.
  - Start as many workers as there are cores, once, and hand out all the jobs before you wait for any result.
  - >-
    Look at `map` on a `ProcessPoolExecutor` or a `multiprocessing.Pool`. If uneven jobs are slow, read what
    its `chunksize` does.

ways_to_solve: |
  - **`ProcessPoolExecutor.map`.** It is the shortest way. It hands out one job at a time, and keeps their order.
  - **`multiprocessing.Pool.map`.** It hands out jobs in chunks. That is quicker for very small jobs, but uneven ones
    need `chunksize=1`.
  - **`run_in_executor` with a process pool,** if the rest of the program is async.
  - **Your own processes and two queues.** This is what a pool does inside. You have to pass on exceptions, and to read
    the results before you join the workers.

quiz:
  - question: Under the GIL, four threads each compute in Python for one second, on four cores. How long does it take?
    choices: [About 1 s., About 2 s., About 4 s.]
    answer: 3
    why: They are concurrent but not parallel. Only one of them runs Python code at any instant.
    why_not:
      1: That needs four processes. Threads share one GIL, so three of them are always waiting for it.
      2: The GIL lets one thread run, and not two. The four seconds of work add up.
  - question: Which of these gains least from asyncio?
    choices:
      - Hashing a million passwords.
      - Fetching a thousand pages.
      - Holding a thousand quiet connections open.
    answer: 1
    why: An event loop overlaps waiting, and CPU-bound work has none.
    why_not:
      2: A fetch is nearly all waiting, and an event loop overlaps a thousand waits well.
      3: A quiet connection only waits. This is what an event loop is best at.
  - question: A pool's worker appends its result to a global list. What does the parent process find in that list?
    choices:
      - The results, in the order in which they finished.
      - None of the results.
      - The results, but only if it uses a lock.
    answer: 2
    why: Each process has its own copy of the list. A result has to be returned, or sent through a pipe or a queue.
    why_not:
      1: That would be true of threads, which share the list. Each process appends to a copy.
      3: A lock makes workers take turns. It does not make them share their memory.
