title: Build fibers
file: fibers.py
entry: Scheduler
provides: [fiber_api.py]
work: [fiber_api.do_step]

checks:
  - {id: overlap, title: Sleeps overlap in one thread, points: 2, aim: true}
  - {id: on-time, title: Every sleeper wakes on time, points: 2, aim: true}
  - {id: turns, title: Fibers take turns, points: 1}
  - {id: no-starvation, title: A busy fiber does not starve a sleeper, points: 1}
  - {id: values, title: A resumed fiber gets its value, points: 2}
  - {id: errors, title: Errors go into a fiber and come out, points: 1}
  - {id: idle, title: The scheduler sleeps while all fibers do, points: 1}

hints:
  sequential: A fiber asks to sleep; the scheduler need not. What would it have to note, to run another meanwhile?
  too-many-threads: A generator already stops at its `yield` and keeps its place. What is a thread needed for?
  spinning: When no fiber is ready, you can tell how long that will last.
  pause-skipped: A sleeper is not ready until its time has come. From when does that time count?
  error-swallowed: An error travels into a fiber and out of it. Which exception only means that a fiber has ended?
  raised: >-
    Start at the last of your own lines. What state was the fiber in, and which fiber was running? If that line
    orders the sleepers, what does it compare when two are due at the same time?
  limit: When should `run` return? A suspended fiber may never be resumed.

mistakes:
  overslept: Fibers do not wake in the order in which they fell asleep. Whose time should the scheduler wait for?
  unfair: Who is next after a `yield`, and how often do you look whether a sleeper is due?
  fiber-dropped: After each turn, a fiber has ended or is waiting somewhere. Does `run` look in all those places?
  value-lost: >-
    Time passes between `resume` and the fiber's turn. Where is the value meanwhile, and how does it get in,
    whatever it is?
  not-queued: Only `run` gives a fiber its turn. What should the other methods leave for it to find?

further_hints:
  - Run a fiber for one turn only, up to its next `yield`. Then put it where its wish says, and take the next.
  - >-
    Keep the ready fibers in a `deque` and the sleepers in a `heapq`, by the time they are due. Before each
    turn, move those that are due to the queue.
  - >-
    Queue each fiber with the value or error for its next `send` or `throw`. A suspended fiber is in neither
    place. Call `time.sleep` only when the queue is empty, until the first sleeper is due.

quiz:
  - question: Two fibers each run `total = total + 1` on a shared variable, with no `yield` in it. Do they need a lock?
    choices: ["Yes, as threads would", Only on a machine with several cores, "No, nothing else runs between two yields"]
    answer: 3
    why: Fibers switch only where they yield. With a `yield` between the read and the write, an update could be lost.
  - question: One of a hundred fibers calls `time.sleep(5)`. What do the others do?
    choices: [They stand still for 5 s, They carry on, They carry on once the scheduler interrupts it]
    answer: 1
    why: A cooperative scheduler cannot interrupt. It gets the thread back only when that fiber yields.
  - question: Four fibers each compute for one second, and yield often. How long do they take on four cores?
    choices: [One second, Four seconds, Sixteen seconds]
    answer: 2
    why: They share one thread. Fibers overlap waiting; for work that only computes, they gain nothing.

limits:
  quiet_seconds: 10
