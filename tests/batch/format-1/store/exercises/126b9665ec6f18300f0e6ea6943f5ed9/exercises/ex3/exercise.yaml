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
  sequential: One core works while three stand idle. What could you hand out before you wait for anything?

limits:
  cpu_seconds: 8
  memory_mb: 1024

further_hints:
  - Threads take turns at running Python code. What you hand the jobs to has to be a process.
  - Start as many workers as there are cores, once, and hand out all the jobs before you wait for any result.
  - >-
    Look at `map` on a `ProcessPoolExecutor` or a `multiprocessing.Pool`. If uneven jobs are slow, read what
    its `chunksize` does.

quiz:
  - question: Under the GIL, four threads each compute in Python for one second, on four cores. How long does it take?
    choices: [About 1 s., About 2 s., About 4 s.]
    answer: 3
    why: They are concurrent but not parallel. Only one of them runs Python code at any instant.
  - question: Which of these gains least from asyncio?
    choices:
      - Hashing a million passwords.
      - Fetching a thousand pages.
      - Holding a thousand quiet connections open.
    answer: 1
    why: An event loop overlaps waiting, and CPU-bound work has none.
  - question: A pool's worker appends its result to a global list. What does the parent process find in that list?
    choices:
      - The results, in the order in which they finished.
      - None of the results.
      - The results, but only if it uses a lock.
    answer: 2
    why: Each process has its own copy of the list. A result has to be returned, or sent through a pipe or a queue.
