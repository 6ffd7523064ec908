title: A worker that outlives its requests
file: worker.py
entry: handle_request
provides: [database.py]
services: [database.Server]

checks:
  - {id: private, title: Overlapping requests keep their data apart, points: 2, aim: true}
  - {id: overlap, title: 10 requests are served together, points: 2, aim: true}
  - {id: after-failure, title: A failed request leaves nothing behind, points: 1}
  - {id: cached, title: Descriptions are cached, points: 1}
  - {id: bounded, title: The cache holds at most 8, points: 2}
  - {id: reconnect, title: A dropped connection fails no request, points: 1}
  - {id: reuse, title: A working connection is reused, points: 1}

hints:
  sequential: >-
    Requests take turns, so each waits for all before it. Keep a request's own data in local variables, and it needs no
    lock.
  too-few-at-once: >-
    A request holds something that the others need while it waits for the database. Hold no lock during a query. Any
    number of tasks may use one connection.
  repeated-work: >-
    The cache forgot a description too soon, or never stored it. It should outlive requests and connections, hold 8
    descriptions, and keep the newest one.
  raised: >-
    Read the exception's message first. If it is about the cache or the connection, another request may have changed
    that during an `await`. Keep what you need in a local variable.
  deadlock: >-
    A request waits for a lock or a future that nobody will release or fill. Do that on every path, also after an
    exception.
  wrong-result: >-
    A page is a list of three strings: the greeting, the description and the basket. Build it from local variables,
    which no other request can change.

mistakes:
  state-leak: >-
    Requests share a variable that should belong to one of them. Keep the user and the page in arguments and local
    variables.
  unbounded-cache: >-
    The cache grows past 8 descriptions. Each time you add one, remove another if there are now more than 8.
  overfilled-cache: >-
    Overlapping requests all see the same free place in the cache. Add the description and make room for it in one go,
    with no `await` in between.
  stale-basket: >-
    A request shows a basket that was looked up for another request. Baskets change, so each request needs its own
    lookup. Cache and share only the descriptions.
  stale-connection: >-
    A query failed because its connection had been dropped. Catch `ConnectionLost` around every query, and repeat the
    query on a new connection. After a drop, all your older connections are dead too.
  needless-connection: >-
    Your code connects although it has a connection that works. Keep the connection for later requests, and replace it
    only after `ConnectionLost`.

further_hints:
  - Sort the four module-level variables into those that belong to one request and those that belong to the worker.
  - A helper can take an argument and return a value. A dictionary remembers which key went in first.
  - >-
    Send both queries through one helper. When it catches `ConnectionLost`, it replaces the connection and
    makes the same query again.

ways_to_solve: |
  - **Arguments and local variables** are the simplest place for a request's data. **A `ContextVar`** saves passing it
    through many layers, but hides who depends on it.
  - **The cache** can forget the oldest entry, which a plain `dict` can do, or the one that was used longest ago, with
    `OrderedDict.move_to_end`. Caching the task of a lookup also joins overlapping lookups of one product.
  - **One shared connection** is enough here. Most real drivers allow one query at a time on each, and so use **a pool**,
    in which every idle connection may be dead.

quiz:
  - question: All requests run in one thread. How can one of them overwrite another's `current_user`?
    choices:
      - It cannot, as only threads can race.
      - The loop interrupts a task after a few milliseconds.
      - Another request runs while the first waits at an `await`.
    answer: 3
    why: A task is never interrupted between two awaits, but at an `await` any other task may run.
    why_not:
      1: A race needs only shared data and a switch at the wrong moment. Tasks switch at every `await` that waits.
      2: The loop never interrupts a task. It gets control back only at an `await`.
  - question: Does `threading.local()` keep the requests of one event loop apart?
    choices:
      - No, because all of its tasks run in the same thread.
      - Yes, because each task has a thread of its own.
      - Yes, if it is set before the first `await`.
    answer: 1
    why: It holds one value for each thread. A `ContextVar` holds one for each task.
    why_not:
      2: Tasks are not threads. One thread runs all of them in turn.
      3: The next request also sets it before its first `await`, and so overwrites the value.
  - question: A request tests its connection with a ping before it starts. Can its queries still find it dropped?
    choices:
      - No, the ping proves that it works.
      - Yes, it can be dropped just after the ping.
    answer: 2
    why: A test tells you about the past. The query itself has to handle the failure.
    why_not:
      1: The ping proves only that the connection worked at that moment.

# Tasks need few orders. The rest is for an answer that hands its cache to threads.
search:
  schedules: 20
