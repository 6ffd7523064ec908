title: Deadlines, cancellation and retries
file: retrier.py
entry: get_quote
provides: [carrier.py, flaky_web.py]

checks:
  - {id: recovers, title: A lost connection is tried again, points: 2, aim: true}
  - {id: backoff, title: The pauses double, points: 2, aim: true}
  - {id: gives-up, title: It gives up after 4 attempts, points: 1}
  - {id: refused, title: A refusal is not tried again, points: 1}
  - {id: slow-attempt, title: An attempt gets one second, points: 1}
  - {id: deadline, title: The deadline is kept, points: 1}
  - {id: cancel, title: A cancellation stops everything, points: 2}

hints:
  cancel-ignored: A cancellation is an exception at an `await`. Which of your handlers catches more than it means to?
  error-swallowed: When there is no quote to return, how does the caller find out why?
  needless-wait: A pause is there for the sake of the next attempt. Is there always one?
  wrong-result: The caller gets the quote or the error that the lesson names. Follow each way out of your function.

mistakes:
  gave-up-early: Which failures might go better next time, and where does your code go after each of them?
  wrong-backoff: Write down the pause that your code makes after each kind of failure, from the first on.
  needless-retry: A retry costs the carrier too. What tells your loop that another attempt is not worth it?
  no-timeout: An `await` waits as long as it takes. What would interrupt this one?
  deadline-missed: Time can run out in the middle of an attempt or of a pause. What is watching the clock then?
  carried-over: Each call starts afresh. Which of your variables outlives the call that changed it?
  left-running: You stopped waiting for the attempt. Did anything tell the attempt?

further_hints:
  - Build it in layers. First the loop of attempts and pauses, then a bound on each attempt, then one on the whole.
  - Catch errors by name. `ConnectionError` and an attempt's `TimeoutError` earn a retry, and nothing else does.
  - >-
    `asyncio.timeout` blocks can be nested, and each raises `TimeoutError` where it ends. Put the inner one
    inside your `try`, and the outer one outside the loop.

quiz:
  - question: "`asyncio.wait([task], timeout=1)` returns after a second, with the task unfinished. What is the task doing?"
    choices:
      - It is still running.
      - It has been cancelled.
      - It is paused until you await it again.
    answer: 1
    why: "`wait` only stops waiting. `wait_for` and `timeout` also cancel the work."
  - question: A request to charge a card times out. Is it safe to send it again?
    choices:
      - Yes, a timeout means that it failed.
      - Yes, after a long enough pause.
      - Only if the server can tell that it is the same charge.
    answer: 3
    why: The charge may have gone through, with only the answer lost. An idempotency key lets the server spot a repeat.
  - question: What is jitter for?
    choices:
      - It makes each client's pauses shorter.
      - It keeps clients that failed together from retrying together.
      - It makes up for an imprecise clock.
    answer: 2
    why: With equal pauses, an outage turns all its clients into waves that hit the server at the same instant.
