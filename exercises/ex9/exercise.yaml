title: A worker that outlives its requests
file: worker.py
entry: handle_request
provides: [database.py]
work: [database._round_trip]

checks:
  - {id: private, title: Overlapping requests keep their data apart, points: 2, aim: true}
  - {id: overlap, title: 10 requests are served together, points: 2, aim: true}
  - {id: after-failure, title: A failed request leaves nothing behind, points: 1}
  - {id: cached, title: Descriptions are cached, points: 1}
  - {id: bounded, title: The cache holds at most 8, points: 2}
  - {id: reconnect, title: A dropped connection fails no request, points: 1}
  - {id: reuse, title: A working connection is reused, points: 1}

hints:
  sequential: Taking turns protects what requests share. Does a request's own data have to be shared at all?
  too-few-at-once: What does one request hold while it waits for the database, and who else needs it?
  repeated-work: The cache is the worker's, and should outlive a request. When does yours forget, and how much?
  raised: Was another request under way? What may it have changed since this one's last `await`?
  deadlock: Who was to release or fill what this request waits for? Does that happen after an exception too?
  wrong-result: A page is a list of three strings. Who else can reach yours while the request is waiting?

mistakes:
  state-leak: Follow one request from `await` to `await`. Which of its variables can another request reach?
  unbounded-cache: Find the line that adds to the cache. Which line ever takes something out?
  overfilled-cache: Between making room and adding to the cache, is there an `await`? Who else sees that room?
  stale-basket: A description never changes. Is that true of everything that your worker keeps?
  stale-connection: You learn that a connection is dead only by using it. What should become of that query?
  needless-connection: Connecting is slow. What tells you that the connection you have will no longer do?

further_hints:
  - Sort the four module-level variables into those that belong to one request and those that belong to the worker.
  - A helper can take an argument and return a value. A dictionary remembers which key went in first.
  - >-
    Send both queries through one helper. When it catches `ConnectionLost`, it replaces the connection and
    makes the same query again.

quiz:
  - question: All requests run in one thread. How can one of them overwrite another's `current_user`?
    choices:
      - It cannot, as only threads can race.
      - The loop interrupts a task after a few milliseconds.
      - Another request runs while the first waits at an `await`.
    answer: 3
    why: A task is never interrupted between two awaits, but at an `await` any other task may run.
  - question: Does `threading.local()` keep the requests of one event loop apart?
    choices:
      - No, because all of its tasks run in the same thread.
      - Yes, because each task has a thread of its own.
      - Yes, if it is set before the first `await`.
    answer: 1
    why: It holds one value for each thread. A `ContextVar` holds one for each task.
  - question: A request tests its connection with a ping before it starts. Can its queries still find it dropped?
    choices:
      - No, the ping proves that it works.
      - Yes, it can be dropped just after the ping.
    answer: 2
    why: A test tells you about the past. The query itself has to handle the failure.
