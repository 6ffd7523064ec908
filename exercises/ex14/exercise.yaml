title: A server that survives slow clients, and drains
file: archive_server.py
entry: run_archive_server
provides: [archive.py]
services: [archive.Shelves]
needs_signals: true

checks:
  - {id: replies, title: Each whole line gets its reply, points: 1}
  - {id: concurrent, title: 20 clients are served at once, points: 2, aim: true}
  - {id: slow-clients, title: A slow client stalls nobody, points: 2, aim: true}
  - {id: rude-clients, title: A client that hangs up does no harm, points: 1}
  - {id: drain, title: SIGTERM lets requests finish, points: 3}
  - {id: grace, title: The shutdown has a deadline, points: 1}

hints:
  no-reply: >-
    Your server was busy with another client, or had closed this connection. Reading, fetching and sending can all
    wait, so each connection needs its own thread or task, and no shared lock around those calls.
  exited: >-
    Without a handler, SIGTERM ends the process at once. Install one that only notes the signal, and return from your
    function when the connections are finished.
  sequential: >-
    One fetch has to end before the next starts. Serve each connection in its own thread or task.
  too-few-at-once: >-
    A pool limits how many clients are served. `asyncio.to_thread` and a pool without a size have only 8 threads on
    4 cores. Use `fetch_async`, or a thread for each connection.

mistakes:
  framing: >-
    TCP carries bytes, not messages: one `recv` can give half a line or several lines. Collect bytes up to each
    newline, and only then decode them. Ignore a last piece that has no newline.
  request-dropped: >-
    The shutdown cut off a request that had begun. Wait until its reply is sent before you close its connection or
    return. With asyncio, `write` only fills a buffer, so wait for that to empty too.
  still-accepting: >-
    Your server takes new work while it shuts down. Close the listening socket first, and have each connection check
    for the shutdown before its next request.
  shutdown-late: >-
    The shutdown waits for a client that may never act. Wake the connections that wait for a request, and give all the
    others one shared deadline. Is a connection also removed from your records when it ends with an exception?

further_hints:
  - Start with a thread or a task for each connection. Catch `OSError` there, so that it ends only that connection.
  - >-
    Keep a record of the open connections. On SIGTERM, close the listening socket, end the connections that wait for a
    line, and wait for the rest until a deadline.
  - >-
    With threads, `connection.shutdown(socket.SHUT_RD)` wakes a thread that waits in `recv` and still lets it send.
    With asyncio, cancel the tasks that wait for a line, and use `asyncio.wait(tasks, timeout=...)` for the others.

ways_to_solve: |
  - **A thread for each connection.** The code reads from top to bottom. A thread cannot be cancelled, so the shutdown
    has to wake it through its socket.
  - **A task for each connection, with asyncio.** Tasks are cheap and can be cancelled, but one blocking call stalls
    every client.
  - **One loop over `selectors`,** with a buffer for each direction. This is what asyncio does for you.
  - A small pool of threads does not work: a few silent clients can take all of its threads.

quiz:
  - question: A server has a pool of 8 threads, and each serves one connection. What do 8 silent clients do to it?
    choices:
      - Nothing, because they send no work.
      - They take all 8 threads, so no other client is served.
      - They make it use all of its CPU time.
    answer: 2
    why: Each thread waits in `recv` for its own client, and is not free for another.
    why_not:
      1: A thread that waits for a request is just as unavailable as one that works.
      3: A thread that waits in `recv` uses no CPU time. The server is idle, yet it is stuck.
  - question: Why can a client that never reads block `sendall`?
    choices:
      - "`sendall` waits until the client has replied."
      - It cannot, because the kernel takes any amount of data.
      - The kernel's buffers fill up, and `sendall` waits for room.
    answer: 3
    why: TCP makes the sender wait for the receiver. This is backpressure, as in ex10.
    why_not:
      1: "`sendall` returns once the kernel has the data. It knows nothing of replies."
      2: The buffers of a connection hold a few megabytes at most.
  - question: Why does a graceful shutdown need a deadline?
    choices:
      - A single client that never reads could keep the server alive for ever.
      - A signal handler may run only for a few seconds.
      - The listening socket cannot be closed without one.
    answer: 1
    why: The server does not control its clients, so every wait for them needs a limit.
    why_not:
      2: Python sets no such limit. Besides, the handler should only note the signal and return.
      3: Closing the listening socket takes no time, and does not affect the open connections.

search:
  schedules: 12
  steps: 600

limits:
  simulated_seconds: 40
