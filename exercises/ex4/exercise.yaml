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
  sequential: The master should only hand out and collect. What could it hand out before it waits?
  one-process: Threads and tasks live and die with their process. What would outlive a crash?
  too-few-at-once: These requests wait more than they compute. What decides the size of your pool?
  too-many-processes: Starting a process is the costly part. How many should there be, and for how long?
  repeated-work: A crash concerns one worker. What else does your code throw away when it happens?
  deadlock: A dead worker sends nothing. What tells the master, and is the master waiting for that too?
  raised: Does this happen when a worker dies? The master has to expect that, and carry on.

mistakes:
  request-lost: When a worker dies, who still knows which request it had?
  not-replaced: Count your workers before a crash and after it. What would a day of crashes leave?
  replaced-late: When does your master look for dead workers? What could tell it at the moment of a death?
  crashes-miscounted: Each request may kill two workers. What does your count of crashes belong to?
  endless-retry: Some requests crash every time. What would the master have to remember to give up?

further_hints:
  - Begin without crashes. Start the workers once, and give each its next request when it has answered the last.
  - >-
    With one shared queue, the master cannot tell which request a dead worker took. Give each worker a
    channel of its own, and note what you sent down it.
  - >-
    `multiprocessing.connection.wait` returns the pipes that are ready. If the master has closed its copy of
    the worker's end, `recv` raises `EOFError` once that worker is dead.

quiz:
  - question: A pool has 10 workers, and each request waits 0.5 s for a database. What can it serve at most?
    choices: [5 requests a second, 10 requests a second, 20 requests a second, It depends on the number of cores]
    answer: 3
    why: Each worker serves two requests a second. A waiting worker needs no core, but it can take no other request.
  - question: A library blocks, and now and then ends in a segmentation fault. Where should a server call it?
    choices: [In a worker process, In an asyncio task, In a thread with `try` and `except` around it]
    answer: 1
    why: A segmentation fault raises nothing. It ends the process, with all of its threads and tasks.
  - question: A worker dies during a request. Which request is safe to try again?
    choices: [Charge this card, Show this product, Send this email]
    answer: 2
    why: The first try may have got most of the way. Only a request that is harmless to do twice can be repeated blindly.

limits:
  quiet_seconds: 10
