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
    The loop serves others only while you `await`. Waiting and computing each need their own way off it.

limits:
  cpu_seconds: 8
  memory_mb: 1024

further_hints:
  - Two lines of the stub hold on to the loop. One only waits, and the other computes.
  - The wait has a twin in `asyncio`. The computation has none, so it needs another thread or process.
  - >-
    Look at `asyncio.to_thread`. Send it one document at a time and keep the `for` in your coroutine, where a
    cancellation can reach it.

quiz:
  - question: When can an event loop switch from one task to another?
    choices:
      - When the running task ends, or awaits something that is not ready.
      - Every few milliseconds.
      - At every call of an `async def`.
    answer: 1
    why: Tasks are cooperative. Awaiting a coroutine that never has to wait does not give the loop a turn.
  - question: You move `crunch` into an `async def` of its own, and await that. What changes for other clients?
    choices:
      - They are served while it runs.
      - They wait half as long.
      - Nothing.
    answer: 3
    why: It still runs in the loop's thread, with no point at which the loop gets control back.
  - question: A task is cancelled while it awaits `asyncio.to_thread(crunch, doc)`. What becomes of `crunch`?
    choices:
      - It is stopped at once.
      - It runs to its end, and its result is dropped.
      - It gets a `CancelledError`.
    answer: 2
    why: The cancellation ends the waiting. Nothing can stop a running thread from outside.
