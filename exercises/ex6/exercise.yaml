title: Build fibers
file: fibers.py
entry: Scheduler
provides: [fiber_api.py]

checks:
  - {id: overlap, title: Sleeps overlap in one thread, points: 2, aim: true}
  - {id: on-time, title: Every sleeper wakes on time, points: 2, aim: true}
  - {id: turns, title: Fibers take turns, points: 1}
  - {id: no-starvation, title: A busy fiber does not starve a sleeper, points: 1}
  - {id: values, title: A resumed fiber gets its value, points: 2}
  - {id: errors, title: Errors go into a fiber and come out, points: 1}
  - {id: idle, title: The scheduler sleeps while all fibers do, points: 1}

hints:
  sequential: >-
    The whole scheduler sleeps when one fiber asks to. Note the time at which that fiber is due, and run the others
    until then.
  too-many-threads: You need no threads here. A generator stops at its `yield` and keeps its place until you continue it.
  spinning: >-
    The scheduler keeps looking for work while all fibers wait. When none is ready, sleep once, until the first sleeper
    is due. Keep suspended fibers out of the queue.
  pause-skipped: >-
    A sleeper was continued too soon. Read the clock after the fiber has yielded, add its seconds, and queue it only
    when that time has come.
  error-swallowed: >-
    An error was lost on its way into a fiber or out of it. Deliver it with `fiber.throw`, and catch only
    `StopIteration`, which means that the fiber has ended.
  limit: "`run` does not return. It should return when no fiber is ready or asleep, even if some are still suspended."

mistakes:
  overslept: >-
    The scheduler slept past the time of a sleeper. Wait for the one that is due first, and work out that wait from a
    fresh reading of the clock.
  unfair: >-
    A fiber did not get its turn in time. Take fibers from the front of the queue and add them at the back. Look for
    sleepers that are due even while the queue is not empty.
  fiber-dropped: >-
    A fiber was forgotten. After each turn, put it where its `yield` says, and keep running while any fiber is ready or
    asleep.
  value-lost: >-
    A suspended fiber must wait for `resume`, and then get exactly that value. Queue the value together with its fiber
    and pass it to `send`, also if it is 0, `None` or an exception object.
  not-queued: >-
    A fiber ran at the wrong time. `spawn`, `resume` and `throw` only add it to the queue of their own scheduler, and
    only that scheduler's `run` gives it a turn. Create each list in `__init__`, or all schedulers share it.

further_hints:
  - Run a fiber for one turn only, up to its next `yield`. Then put it where its wish says, and take the next.
  - >-
    Keep the ready fibers in a `deque` and the sleepers in a `heapq`, by the time they are due. Before each
    turn, move those that are due to the queue.
  - >-
    Queue each fiber with the value or error for its next `send` or `throw`. A suspended fiber is in neither
    place. Call `time.sleep` only when the queue is empty, until the first sleeper is due.

ways_to_solve: |
  - **A queue of ready fibers and a heap of sleepers.** asyncio's own loop is built like this. A turn costs little,
    however many fibers there are.
  - **One heap for everything,** in which a ready fiber is due now. It is shorter, and `sched.scheduler` does most of
    it. It needs a counter to keep fibers with equal times in order.
  - **Rounds:** run all that are ready, and then look at the sleepers. It reads the clock less often, but a sleeper
    can be late by a whole round.

quiz:
  - question: Two fibers each run `total = total + 1` on a shared variable, with no `yield` in it. Do they need a lock?
    choices: ["Yes, as threads would", Only on a machine with several cores, "No, nothing else runs between two yields"]
    answer: 3
    why: Fibers switch only where they yield. With a `yield` between the read and the write, an update could be lost.
    why_not:
      1: A thread can be interrupted between the read and the write. A fiber cannot.
      2: All fibers share one thread, so only one of them runs at a time on any machine.
  - question: One of a hundred fibers calls `time.sleep(5)`. What do the others do?
    choices: [They stand still for 5 s, They carry on, They carry on once the scheduler interrupts it]
    answer: 1
    why: A cooperative scheduler cannot interrupt. It gets the thread back only when that fiber yields.
    why_not:
      2: "`time.sleep` blocks the thread, and all the fibers run in that thread."
      3: The scheduler is in the same thread, waiting for `send` to return, so it cannot interrupt anything.
  - question: Four fibers each compute for one second, and yield often. How long do they take on four cores?
    choices: [One second, Four seconds, Sixteen seconds]
    answer: 2
    why: They share one thread. Fibers overlap waiting; for work that only computes, they gain nothing.
    why_not:
      1: That would need four cores at work, but one thread uses only one.
      3: A switch between fibers costs almost nothing, so the total is still four seconds of work.

limits:
  quiet_seconds: 10
