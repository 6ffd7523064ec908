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
  sequential: While you wait on one socket, you are deaf to the rest. What could you wait on instead?
  spinning: What makes your wait return when nothing has arrived? Look at its timeout, and at what it waits for.
  never-awaited: "`poll_all` is called as a plain function. No loop is running unless you run one."
  wrong-result: Follow one connection from its request to its end. Where is it reported, and with what?

mistakes:
  partial-read: One `recv` gives what has come so far. How do you know that there is no more?
  late-reply: A loop should wait in only one place. Can this line wait while another socket is ready?
  missed-deadline: A timeout starts afresh with every wait, and a deadline does not. Which of the two have you got?

further_hints:
  - Split the stub in two. First connect and send for every URL; only then begin to read.
  - >-
    Register each socket for `EVENT_READ`, with its URL and a buffer as the `data`. For each one that `select`
    returns, call `recv` once.
  - >-
    On `b""`, unregister, close and report. Give `select` the time left until the deadline, and report
    whatever is still registered after it as `None`.

quiz:
  - question: The selector says that a socket is ready to read. What do you know?
    choices: [The whole reply has arrived, One `recv` will not block, At least one byte has arrived]
    answer: 2
    why: It may be any part of the reply, or no bytes at all, because the end of the stream counts as ready too.
  - question: You leave a connected socket registered for `EVENT_WRITE`, with nothing to send. What happens?
    choices: [The loop spins and keeps a core busy, Nothing until the server reads, The selector raises an error]
    answer: 1
    why: A socket with room in its send buffer is always ready to write, so `select` returns at once, every time.
  - question: A function takes 2 s by `perf_counter` and 0.01 s by `process_time`. What is it doing?
    choices: [Computing, Spinning, Waiting]
    answer: 3
    why: "`process_time` counts only the time on a core. The rest was spent blocked, and such time can be overlapped."

limits:
  quiet_seconds: 10
