title: Deadlines, cancellation and retries
file: retrier.py
entry: get_quote
provides: [carrier.py, flaky_web.py]
services: [carrier.Carrier]

checks:
  - {id: recovers, title: A lost connection is tried again, points: 2, aim: true}
  - {id: backoff, title: The pauses double, points: 2, aim: true}
  - {id: gives-up, title: It gives up after 4 attempts, points: 1}
  - {id: refused, title: A refusal is not tried again, points: 1}
  - {id: slow-attempt, title: An attempt gets one second, points: 1}
  - {id: deadline, title: The deadline is kept, points: 1}
  - {id: cancel, title: A cancellation stops everything, points: 2}

hints:
  cancel-ignored: >-
    Your code catches the cancellation and goes on. `CancelledError` is an exception at an `await`, and a bare `except`
    catches it. Catch only the errors that earn a retry.
  error-swallowed: >-
    Your function returns although it has no quote. Raise the error, so that the caller finds out why. Check what
    happens when your loop ends.
  needless-wait: Your code pauses after the last attempt, though no other follows. Raise the error at once.
  wrong-result: >-
    The caller must get the quote, the last attempt's own error, or `TimeoutError` when the deadline is the reason to
    stop. Follow each way out of your function.

mistakes:
  gave-up-early: >-
    Your code stops while it has attempts and time left. Try again after a `ConnectionError` and after an attempt's
    `TimeoutError`, up to 4 attempts of 1 s each.
  wrong-backoff: >-
    A pause has the wrong length. It is 0.2, 0.4 and then 0.8 s, after every kind of failure. Jitter may only add to
    it, and must not be carried into the next pause.
  needless-retry: >-
    Your code asks again when it should stop. Let `Refused` through, and count every failed attempt towards the 4.
  no-timeout: An `await` waits as long as it takes. Put each attempt inside `asyncio.timeout(1)` or `asyncio.wait_for`.
  deadline-missed: >-
    The time ran out in the middle of an attempt or a pause, and nothing interrupted it. Put the whole loop inside
    `asyncio.timeout(within)`, or limit each wait to the time that is left.
  carried-over: >-
    Calls share something that should belong to one of them. Keep the count, the pause and the deadline in local
    variables, and do not keep quotes.
  left-running: >-
    Your code stopped waiting for an attempt, but did not stop the attempt. Cancel it. `asyncio.wait` and
    `asyncio.shield` do not.

further_hints:
  - Build it in layers. First the loop of attempts and pauses, then a bound on each attempt, then one on the whole.
  - Catch errors by name. `ConnectionError` and an attempt's `TimeoutError` earn a retry, and nothing else does.
  - >-
    `asyncio.timeout` blocks can be nested, and each raises `TimeoutError` where it ends. Put the inner one
    inside your `try`, and the outer one outside the loop.

ways_to_solve: |
  - **Two nested `asyncio.timeout` blocks** are the shortest way. The outer one covers attempts and pauses alike.
  - **A time budget:** work out the deadline once, and give each step what is left. It can give up before a useless
    pause, and can pass the deadline on to another service. But every wait has to be limited by hand.
  - **`asyncio.wait` with a timeout** gives the most control. It cancels nothing, so you need a `finally` that does.

quiz:
  - question: "`asyncio.wait([task], timeout=1)` returns after a second, with the task unfinished. What is the task doing?"
    choices:
      - It is still running.
      - It has been cancelled.
      - It is paused until you await it again.
    answer: 1
    why: "`wait` only stops waiting. `wait_for` and `timeout` also cancel the work."
    why_not:
      2: "`wait_for` would cancel it, but `wait` never cancels anything."
      3: The loop runs a task whether or not anybody awaits it.
  - question: A request to charge a card times out. Is it safe to send it again?
    choices:
      - Yes, a timeout means that it failed.
      - Yes, after a long enough pause.
      - Only if the server can tell that it is the same charge.
    answer: 3
    why: The charge may have gone through, with only the answer lost. An idempotency key lets the server spot a repeat.
    why_not:
      1: A timeout means only that no answer came. The server may have made the charge.
      2: A pause does not undo a charge that was made, so the card could be charged twice.
  - question: What is jitter for?
    choices:
      - It makes each client's pauses shorter.
      - It keeps clients that failed together from retrying together.
      - It makes up for an imprecise clock.
    answer: 2
    why: With equal pauses, an outage turns all its clients into waves that hit the server at the same instant.
    why_not:
      1: Here jitter only adds to a pause. Its purpose is to make the pauses of different clients differ.
      3: It is needed even with perfect clocks, because those keep the clients exactly in step.
