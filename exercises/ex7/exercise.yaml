title: From callbacks to futures
file: checkout.py
entry: quote
provides: [shop.py]
work: [shop._ask]

checks:
  - {id: order, title: Rates come in the order of the items, points: 1}
  - {id: future, title: The callback wakes whoever awaits it, points: 2}
  - {id: overlap, title: Some calls overlap, points: 2, aim: true}
  - {id: critical-path, title: A quote takes its critical path, points: 2, aim: true}
  - {id: responsive, title: Other clients never wait long, points: 1}
  - {id: load-error, title: A failed load reaches the caller, points: 1}
  - {id: rate-error, title: A failed rate reaches the caller, points: 1}

hints:
  sequential: An `await` starts nothing else. Which of these calls could be under way before you wait for one?
  loop-blocked: This line holds the loop's thread until an answer comes. What could the loop await in its place?
  deadlock: Somebody awaits a future. Is it filled on every path, and does the sleeping loop get to hear of it?
  too-few-at-once: The carrier brings its own threads. What do your calls queue for, and do they need it?
  spinning: The callback knows the very moment of the answer. How could it wake the loop itself?
  needless-wait: >-
    The answer was there before your code went on. Which thread fills your future? Unless it is the loop's own,
    the loop sleeps on until something else wakes it, such as a timeout.
  repeated-work: Every item needs the same address. How often can one task or future be awaited?
  error-swallowed: A future can hold an exception as well as a value. Where does yours end up?

mistakes:
  late-start: Draw which call needs which answer. What else does your code make this one wait for?

further_hints:
  - Begin with `get_rate`. Make an empty future, let the callback fill it, and await it.
  - >-
    The callback runs in another thread, so it must ask the loop to fill the future, with
    `loop.call_soon_threadsafe`. Get the loop beforehand, and remember `set_exception`.
  - >-
    Start the address as a task. Write a coroutine for one item, which loads its parcel, awaits that task and
    gets its rate. Then gather one of those for each item.

quiz:
  - question: A takes 1 s and B takes 3 s. C takes 3 s and needs A. D takes 1 s and needs B. How soon can all be done?
    choices: [3 s, 4 s, 6 s, 8 s]
    answer: 2
    why: Each chain takes 4 s, and they overlap. Gathering A and B first, and then C and D, would take 6 s.
  - question: Another thread calls `set_result` on an asyncio future, while the loop is idle. What happens?
    choices: [The task that awaits it continues at once, The loop moves to that thread, The loop sleeps on]
    answer: 3
    why: The task is put in the loop's queue, but nothing wakes the loop. It continues only when something else does.
  - question: A callback raises the error that it was given. Who sees it?
    choices: [The thread that called the callback, The task that awaits the future, Both]
    answer: 1
    why: An exception climbs its own thread's stack. The future stays empty unless somebody calls `set_exception`.

limits:
  quiet_seconds: 10
