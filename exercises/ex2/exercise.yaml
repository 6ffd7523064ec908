title: A task that starves the loop
file: indexer.py
entry: index_all
provides: [workload.py]
work: [workload.crunch]

checks:
  - {id: order, title: Documents are indexed in order, points: 1}
  - {id: rests, title: It rests between two, points: 2}
  - {id: long-document, title: The loop runs during a long document, points: 2, aim: true}
  - {id: responsive, title: Other clients never wait long, points: 3, aim: true}
  - {id: cancel, title: Nothing starts after a cancellation, points: 2}

hints:
  loop-blocked: >-
    This call blocks the loop, which serves others only while you `await`. Replace a wait with one that you can await,
    and run a computation in another thread or process.
  wrong-result: >-
    Each call must return a list with one entry for each of its own documents. Does your code keep anything in a global
    variable, or treat equal documents as one?

limits:
  cpu_seconds: 8
  memory_mb: 1024

further_hints:
  - Two lines of the stub hold on to the loop. One only waits, and the other computes.
  - "`asyncio` has its own version of the wait. The computation needs another thread or process."
  - >-
    Look at `asyncio.to_thread`. Send it one document at a time and keep the `for` in your coroutine, where a
    cancellation can reach it.

ways_to_solve: |
  - **`asyncio.to_thread` for each document.** It is the shortest way. The `for` stays on the loop, so a cancellation
    stops it with no more code.
  - **A process pool,** with `run_in_executor`. The work then does not compete with the loop for the GIL, but documents
    and results have to be pickled. Leaving `with pool:` blocks the loop until the running document has ended.
  - **The whole `for` in one thread.** Old blocking code can stay as it is, but a thread cannot be cancelled. It has to
    check a `threading.Event` before each document.

quiz:
  - question: When can an event loop switch from one task to another?
    choices:
      - When the running task ends, or awaits something that is not ready.
      - Every few milliseconds.
      - At every call of an `async def`.
    answer: 1
    why: Tasks are cooperative. Awaiting a coroutine that never has to wait does not give the loop a turn.
    why_not:
      2: That is how threads take turns. Nothing interrupts a task.
      3: Awaiting an `async def` runs it at once, like any call. The loop gets a turn only if something has to wait.
  - question: You move `crunch` into an `async def` of its own, and await that. What changes for other clients?
    choices:
      - They are served while it runs.
      - They wait half as long.
      - Nothing.
    answer: 3
    why: It still runs in the loop's thread, with no point at which the loop gets control back.
    why_not:
      1: "`async def` does not move work to another thread, and `crunch` has no `await` in it."
      2: Nothing shares the time with them. They wait until `crunch` has ended.
  - question: A task is cancelled while it awaits `asyncio.to_thread(crunch, doc)`. What becomes of `crunch`?
    choices:
      - It is stopped at once.
      - It runs to its end, and its result is dropped.
      - It gets a `CancelledError`.
    answer: 2
    why: The cancellation ends the waiting. Nothing can stop a running thread from outside.
    why_not:
      1: Only the task stops waiting. Python has no way to stop the thread.
      3: "`CancelledError` is raised in the task, at its `await`. The thread never sees it."
