title: From callbacks to futures
file: checkout.py
entry: quote
provides: [shop.py]
work: [shop._ask]

checks:
  - {id: order, title: Rates come in the order of the items, points: 1}
  - {id: future, title: The callback wakes whoever awaits it, points: 2}
  - {id: overlap, title: Some calls overlap, points: 2, aim: true}
  - {id: critical-path, title: A quote takes its critical path, points: 2, aim: true}
  - {id: responsive, title: Other clients never wait long, points: 1}
  - {id: load-error, title: A failed load reaches the caller, points: 1}
  - {id: rate-error, title: A failed rate reaches the caller, points: 1}

hints:
  sequential: >-
    Your code awaits each call before it starts the next. Start the calls as tasks first, or pass them to `gather`, and
    await them afterwards.
  loop-blocked: >-
    This line holds the loop's thread until an answer comes. Run a blocking call with `asyncio.to_thread`, and await a
    future for a callback. Leaving a pool's `with` block also waits for its threads.
  deadlock: >-
    A future is awaited, but never filled, or the loop is not woken. Fill it on every path, also after an error. From
    another thread, use `loop.call_soon_threadsafe`.
  too-few-at-once: >-
    Your calls queue for a pool, which has only a few threads by default. The carrier brings its own threads, so
    `get_rate` needs only a future.
  spinning: >-
    Your code keeps checking whether the answer has come. Await a future, and let the callback fill it with
    `loop.call_soon_threadsafe`.
  needless-wait: >-
    The answer was there before your code went on. Let the callback fill a future with `loop.call_soon_threadsafe`. A
    future that another thread fills directly does not wake the loop, and a wait in `to_thread` can queue behind others.
  repeated-work: >-
    The same call is made more than once. Start it once as a task, and let every item await that task.
  error-swallowed: >-
    The error is dropped, or returned as if it were a value. Put it into the future with `set_exception`, and let it be
    raised where that future is awaited.

mistakes:
  late-start: >-
    This call waits for an answer that it does not need. A load needs nothing, and a rate needs only the address and its
    own parcel. Give each item a coroutine of its own.

further_hints:
  - Begin with `get_rate`. Make an empty future, let the callback fill it, and await it.
  - >-
    The callback runs in another thread, so it must ask the loop to fill the future, with
    `loop.call_soon_threadsafe`. Get the loop beforehand, and remember `set_exception`.
  - >-
    Start the address as a task. Write a coroutine for one item, which loads its parcel, awaits that task and
    gets its rate. Then gather one of those for each item.

ways_to_solve: |
  - **An asyncio future and `call_soon_threadsafe`.** This is the usual way. Waiting for a rate takes no thread.
  - **A `concurrent.futures.Future`,** which any thread may fill, with `asyncio.wrap_future` to await it. It also
    serves callers that have no event loop.
  - **A thread that waits for each callback.** It is easy to write, but a pool with too few threads makes answers late.
  - **`gather` or a `TaskGroup`** for the items. After a failure, `gather` lets the others run on. A `TaskGroup` cancels
    them, so a callback may find its future already cancelled.

quiz:
  - question: A takes 1 s and B takes 3 s. C takes 3 s and needs A. D takes 1 s and needs B. How soon can all be done?
    choices: [3 s, 4 s, 6 s, 8 s]
    answer: 2
    why: Each chain takes 4 s, and they overlap. Gathering A and B first, and then C and D, would take 6 s.
    why_not:
      1: That is the longest single call. But C cannot start until A has taken its second.
      3: That is the time if C waits for B as well. C needs only A, so it can start after 1 s.
      4: That is the time for one call after another. The two chains can overlap.
  - question: Another thread calls `set_result` on an asyncio future, while the loop is idle. What happens?
    choices: [The task that awaits it continues at once, The loop moves to that thread, The loop sleeps on]
    answer: 3
    why: The task is put in the loop's queue, but nothing wakes the loop. It continues only when something else does.
    why_not:
      1: Only the loop can continue the task, and the loop is asleep in `select`.
      2: A loop stays in the thread that runs it.
  - question: A callback raises the error that it was given. Who sees it?
    choices: [The thread that called the callback, The task that awaits the future, Both]
    answer: 1
    why: An exception climbs its own thread's stack. The future stays empty unless somebody calls `set_exception`.
    why_not:
      2: The task sees only what is put into the future, and `raise` puts nothing there.
      3: Nothing passes the exception on to the future, so the task keeps waiting.

limits:
  quiet_seconds: 10
