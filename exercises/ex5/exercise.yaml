title: Write the event loop
file: poller.py
entry: poll_all
provides: [wire.py, slow_services.py]

checks:
  - {id: replies, title: Each URL is reported once, points: 1}
  - {id: overlap, title: Some requests overlap in one thread, points: 2, aim: true}
  - {id: many, title: 40 requests take a second in one thread, points: 2, aim: true}
  - {id: prompt, title: Replies are reported as they arrive, points: 1}
  - {id: pieces, title: Replies in pieces are put together, points: 2}
  - {id: idle, title: The loop sleeps while it waits, points: 1}
  - {id: timeout, title: A slow service is given up on time, points: 1}

hints:
  sequential: >-
    Your code waits on one socket before it has sent the other requests. Send them all first, and then wait for all
    the sockets in one `select`.
  spinning: >-
    Your wait returns when nothing has arrived. Wait only for `EVENT_READ`, unregister a socket that has ended, and use
    the time left until the deadline as the timeout.
  never-awaited: "`poll_all` is called as a plain function. No loop is running unless you run one."
  wrong-result: >-
    Each URL needs exactly one call of `on_reply`, with `body_of` all that its own socket received, or with `None`.
    Follow one connection from its request to its end.

mistakes:
  partial-read: >-
    A part of the reply is missing. One `recv` gives only what has come so far. Collect the bytes until `recv` gives
    `b""`, and decode them only then. A reply that is not complete in time is reported as `None`.
  late-reply: >-
    Your code waits in one place while another socket is ready. Wait only in `select`, call `recv` once for each ready
    socket, and report a reply as soon as it ends.
  missed-deadline: >-
    Your code does not give up at the right moment. Work out the deadline once, give each wait only the time that is
    left, and compare the clock with the deadline after every wait.

further_hints:
  - Split the stub in two. First connect and send for every URL; only then begin to read.
  - >-
    Register each socket for `EVENT_READ`, with its URL and a buffer as the `data`. For each one that `select`
    returns, call `recv` once.
  - >-
    On `b""`, unregister, close and report. Give `select` the time left until the deadline, and report
    whatever is still registered after it as `None`.

ways_to_solve: |
  - **A selector, with a buffer for each socket.** This is the usual way. `DefaultSelector` picks the best call that
    the system has, such as `epoll` on Linux.
  - **`select.select` on lists.** It works everywhere, but looks at every socket on every call, and on Linux it fails
    for file descriptors from 1024 up.
  - **A generator for each request,** which yields what it waits for. Each request then reads from top to bottom.
  - **`asyncio.run`** is the same loop and the same idea, written for you.

quiz:
  - question: The selector says that a socket is ready to read. What do you know?
    choices: [The whole reply has arrived, One `recv` will not block, At least one byte has arrived]
    answer: 2
    why: It may be any part of the reply, or no bytes at all, because the end of the stream counts as ready too.
    why_not:
      1: The system knows nothing about replies. The socket is ready as soon as the first piece is there.
      3: A socket whose other side has closed is ready too, and `recv` then gives `b""`.
  - question: You leave a connected socket registered for `EVENT_WRITE`, with nothing to send. What happens?
    choices: [The loop spins and keeps a core busy, Nothing until the server reads, The selector raises an error]
    answer: 1
    why: A socket with room in its send buffer is always ready to write, so `select` returns at once, every time.
    why_not:
      2: A write needs only room in your own send buffer, and that buffer is empty.
      3: The selector cannot know that you have nothing to send.
  - question: A function takes 2 s by `perf_counter` and 0.01 s by `process_time`. What is it doing?
    choices: [Computing, Spinning, Waiting]
    answer: 3
    why: "`process_time` counts only the time on a core. The rest was spent blocked, and such time can be overlapped."
    why_not:
      1: Computing uses a core, so `process_time` would also show about 2 s.
      2: A loop that spins uses a core all the time, so `process_time` would also show about 2 s.

limits:
  quiet_seconds: 10
