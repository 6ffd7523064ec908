title: A lost update and a deadlock
file: bank.py
entry: Bank
provides: [ledger.py]
work: [ledger._round_trip]

checks:
  - {id: alone, title: One customer at a time is served right, points: 1}
  - {id: no-lost-update, title: No update is lost, points: 2, aim: true}
  - {id: independent, title: Separate accounts do not wait, points: 3, aim: true}
  - {id: no-overdraft, title: Money is not spent twice, points: 1}
  - {id: no-deadlock, title: Opposite transfers do not deadlock, points: 2}
  - {id: same-account, title: A transfer to itself changes nothing, points: 1}

hints:
  deadlock: For each thread that waits, write down which lock it holds and which it wants. Who has that one?
  limit: If your threads stood still or kept retrying, write down which lock each holds and which it wants.
  wrong-result: Work through this order by hand. What does each read return, and what does each write put back?

mistakes:
  lost-update: Between your read of a balance and your write, what keeps every other writer of that account out?
  overdrawn: The balance was enough when you looked. What keeps it so until you have written?
  undone-write: Until you put it back, other customers see that balance. What could you find out before you write?
  serialised: Which lock do two customers both need, even when they have no account in common?

further_hints:
  - A lock protects an account only if both methods take it, before they read, and keep it until they have written.
  - Two opposite transfers take the same two locks. What differs between them, and does it have to?
  - >-
    Choose the order of the two locks from the accounts' names, whichever way the money goes. Then think about
    what happens when both names are the same.

quiz:
  - question: Python has a GIL. Why can `write(account, read(account) + 10)` still lose an update?
    choices:
      - It can only on a machine with several cores.
      - Another thread can run between the read and the write.
      - The GIL does not cover integers.
    answer: 2
    why: The GIL lets one thread run at a time. It does not keep that thread running until your statement ends.
  - question: Every thread takes its locks in alphabetical order. Why can they not deadlock?
    choices:
      - No thread ever has to wait.
      - Locks are then released in the same order.
      - A thread waits only for a later lock than any it holds, so the waiting cannot form a circle.
    answer: 3
    why: A circle would need some thread to hold a later lock and wait for an earlier one.
  - question: You rewrite the bank for asyncio, in one thread, with `await ledger.read(...)`. Do you still need locks?
    choices:
      - Yes, because another task can run at each `await`.
      - No, because there is only one thread.
    answer: 1
    why: Cooperative tasks switch in fewer places, but the wait between the read and the write is one of them.

limits:
  simulated_seconds: 15
  quiet_seconds: 5
