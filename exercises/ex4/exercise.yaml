title: A pool of workers that survives a crash
file: master.py
entry: serve
provides: [webapp.py]
work: [webapp.handle]

checks:
  - {id: order, title: Responses come in the order of the requests, points: 1}
  - {id: overlap, title: Requests overlap in separate processes, points: 2, aim: true}
  - {id: throughput, title: Uneven requests keep 6 workers busy, points: 2, aim: true}
  - {id: size, title: The pool keeps to its size, points: 1}
  - {id: no-loss, title: A crash loses no request, points: 2}
  - {id: replaced, title: Only the dead worker is replaced, points: 1}
  - {id: bad-gateway, title: A request that always crashes gets a 502, points: 1}

hints:
  sequential: The master waits for each response before it hands out the next request. Give every worker one first.
  one-process: Threads and tasks die with their process. Each worker has to be a process of its own.
  too-few-at-once: Fewer than `workers` processes are at work. These requests mostly wait, so the cores are no limit.
  too-many-processes: >-
    A call may use only `workers` processes, so give each of them many requests. If you keep a pool between calls, make it
    smaller when `workers` is smaller.
  repeated-work: A crash concerns one worker, but your code also stops or repeats the requests of others. Let them go on.
  needless-wait: >-
    The master learns of a death too late. A timeout cannot tell a dead worker from a slow one. Wait for the end of the
    worker's pipe, or of its process.
  deadlock: >-
    This wait never ends. A dead worker sends nothing, and its pipe ends only if the master has closed its own copy of
    the worker's end. If no worker has died, check that each one is told to stop before you join it.
  limit: >-
    The master keeps waiting for a response that will never come. It has to note which worker has which request by
    itself: what a worker puts on a `multiprocessing.Queue` is sent later, and is lost if the worker dies first.
  raised: >-
    Read the exception's message, and then your line above. If it is an `EOFError`, a `BrokenPipeError` or a
    `BrokenProcessPool`, then a worker has died, and the master should catch that and go on.
  wrong-result: >-
    The list must hold one response for each request, at that request's position. Does your code also work for equal
    requests, after a crash, and in a second call?

mistakes:
  request-lost: >-
    A request was dropped. The master itself must note which worker has which request, and put the request back in the
    queue if that worker dies.
  not-replaced: >-
    Start a new worker after every death, also when you give up its request. Give it a waiting request at once, even if
    that is the one that has just crashed.
  replaced-late: >-
    The master looks for dead workers too seldom. Look each time that it wakes up, or wait for the end of their pipes.
  crashes-miscounted: >-
    A request was given up after one crash of its own. Keep a count for each position in the list, and start from zero
    in each call.
  endless-retry: A request is tried too often. Count its crashes, and answer with `BAD_GATEWAY` after the second.

further_hints:
  - Begin without crashes. Start the workers once, and give each its next request when it has answered the last.
  - >-
    With one shared queue, the master cannot tell which request a dead worker took. Give each worker a pipe of its own,
    and keep a dictionary from each busy worker's pipe to the position of its request.
  - >-
    For each pipe that `wait` returns, take its position out of that dictionary, and call `recv` inside a `try`. After
    a response, the worker is free. After an `EOFError`, join the worker, start a new one, and count the crash.
  - >-
    The whole master is `while waiting or busy:` around two loops. The first sends `requests[position]` to free workers
    while positions are waiting. The second is `for pipe in wait(list(busy)):`. After the `while`, send `None` to each
    worker and join it.

ways_to_solve: |
  - **A pipe for each worker, and `wait`.** The master has one thread and no locks, and learns of a death at once.
  - **A `ProcessPoolExecutor` of one process for each worker.** A death then breaks only that executor, and shows as
    `BrokenProcessPool`. It is shorter, but each executor has threads of its own.
  - **One shared queue.** Each worker has to note which request it took, in shared memory or through a `Manager`. A
    note sent through a `multiprocessing.Queue` can die with the worker, because a background thread sends it later.

quiz:
  - question: A pool has 10 workers, and each request waits 0.5 s for a database. What can it serve at most?
    choices: [5 requests a second, 10 requests a second, 20 requests a second, It depends on the number of cores]
    answer: 3
    why: Each worker serves two requests a second. A waiting worker needs no core, but it can take no other request.
    why_not:
      1: That multiplies the workers by 0.5 s. Divide instead, since a shorter wait means more requests.
      2: That would be true if a request took a whole second.
      4: These workers wait, and waiting needs no core. The size of the pool is the limit.
  - question: A library blocks, and now and then ends in a segmentation fault. Where should a server call it?
    choices: [In a worker process, In an asyncio task, In a thread with `try` and `except` around it]
    answer: 1
    why: A segmentation fault raises nothing. It ends the process, with all of its threads and tasks.
    why_not:
      2: The blocking call would stall the loop, and the fault would end every task.
      3: A segmentation fault is not an exception, so `except` never runs. The whole process ends.
  - question: A worker dies during a request. Which request is safe to try again?
    choices: [Charge this card, Show this product, Send this email]
    answer: 2
    why: The first try may have got most of the way. Only a request that is harmless to do twice can be repeated blindly.
    why_not:
      1: The card may have been charged just before the crash, and would be charged twice.
      3: The email may have been sent just before the crash, and would arrive twice.

limits:
  quiet_seconds: 10
