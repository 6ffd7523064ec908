title: A bounded buffer that can be closed
file: print_spool.py
entry: PrintSpool

checks:
  - {id: order, title: Jobs come out in the order they went in, points: 1}
  - {id: waits, title: A full or empty spool makes the caller wait, points: 2, aim: true}
  - {id: many-threads, title: Many threads lose no job and no wake-up, points: 3, aim: true}
  - {id: drains, title: A closed spool hands out its last jobs, points: 1}
  - {id: close-wakes, title: Closing wakes every waiting thread, points: 2}
  - {id: no-polling, title: A waiting thread sleeps, points: 1}

hints:
  deadlock: >-
    A thread still waits, although what it waits for has happened. Every change must notify a thread that can use it,
    and `close` must notify them all. Could your `notify` wake the wrong kind of thread, or be skipped?
  race: >-
    What a thread had checked was no longer true when it acted. Check and act under one lock. After each `wait`, check
    everything again, also whether the spool is closed.
  raised: >-
    The exception shows that the spool was not in the state that this line expects. Wait while it is empty, and check
    again after each `wait`: another thread may have been quicker.
  wrong-result: >-
    Even with one thread, this outcome breaks a rule. Follow the calls by hand, and compare each with the lesson.
  spinning: >-
    A waiting thread keeps waking up to look. Call `wait` on a `Condition`, with no timeout, and let the thread that
    changes the spool call `notify`.

mistakes:
  shared-state: All instances share a variable that is set in the class body or at the top level. Make it in `__init__`.

further_hints:
  - Make one lock, and hold it in all three methods. A `Condition` on that lock lets a thread wait without holding it.
  - >-
    `put` waits while the spool is full and open, and `get` waits while it is empty and open. Write each wait as a
    `while` loop. After the loop, find out which of the two things has changed.
  - >-
    Use two conditions on the same lock: `put` notifies the one that `get` waits on, and the other way round. `close`
    sets a flag and calls `notify_all` on both. `get` raises only when no job is left.

ways_to_solve: |
  - **Two conditions on one lock,** one for each side. Each change wakes one thread that can use it. Python's own
    `queue.Queue` is built like this.
  - **One condition, and `notify_all` after every change.** It is shorter and harder to get wrong, but it wakes threads
    that have to go back to sleep.
  - **Two semaphores,** for free places and for jobs. `put` and `get` are easy, but closing is not: each woken thread
    has to pass the news on.
  - In real programs, use `queue.Queue`. Since Python 3.13, its `shutdown` method does what your `close` does.

quiz:
  - question: Why does `wait()` belong in a `while` loop, and not under an `if`?
    choices:
      - Another thread can take the job before the woken thread has the lock again.
      - "`wait()` returns after one second, even if nobody has called `notify`."
      - An `if` would not release the lock.
    answer: 1
    why: A notification means only that something has changed. By the time the thread runs, it may have changed back.
    why_not:
      2: Without a timeout, `wait()` has no time limit.
      3: It is `wait()` that releases the lock, whichever statement it is in.
  - question: Producers and consumers all wait on one condition. What can go wrong with `notify()`?
    choices:
      - Nothing, as long as each wait is in a loop.
      - It wakes all threads, which is slow.
      - It can wake a thread that cannot go on, while one that could stays asleep.
    answer: 3
    why: The woken thread goes back to sleep, and the notification is used up. This is called a lost wake-up.
    why_not:
      1: The loop guards against waking too early. It cannot help a thread that is never woken.
      2: "`notify()` wakes one thread. `notify_all()` wakes all, which is slower but safe here."
  - question: What happens to a `notify()` when no thread is waiting?
    choices:
      - It is saved for the next thread that waits.
      - Nothing happens, and it is forgotten.
      - It raises `RuntimeError`.
    answer: 2
    why: A condition has no memory. That is why a thread checks the state, under the lock, before it waits.
    why_not:
      1: A semaphore counts its releases, but a condition keeps no count.
      3: It raises only if the caller does not hold the lock.

search:
  schedules: 30
  steps: 4000

limits:
  simulated_seconds: 15
  quiet_seconds: 15
