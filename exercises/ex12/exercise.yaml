title: A lost update and a deadlock
file: bank.py
entry: Bank
provides: [ledger.py]
services: [ledger.Storage]

checks:
  - {id: alone, title: One customer at a time is served right, points: 1}
  - {id: no-lost-update, title: No update is lost, points: 2, aim: true}
  - {id: independent, title: Separate accounts do not wait, points: 3, aim: true}
  - {id: no-overdraft, title: Money is not spent twice, points: 1}
  - {id: no-deadlock, title: Opposite transfers do not deadlock, points: 2}
  - {id: same-account, title: A transfer to itself changes nothing, points: 1}

hints:
  deadlock: >-
    A thread waits for a lock that is never released. Take locks in the same order in every thread, take each only
    once, and release them on every path, also when you return early.
  limit: >-
    Your threads stood still or kept trying again. Two threads that back off for the same time collide again. An
    agreed order of the locks needs no second try.
  wrong-result: >-
    An answer or a balance is not what the rules give. Work through the scenario by hand: what does each read return,
    and what does each write store?

mistakes:
  lost-update: >-
    Two threads changed one account at the same time. Every writer must hold the same lock object from its read to its
    write. If you make or remove locks yourself, can two threads get different locks for one account?
  overdrawn: >-
    The balance changed between your check and your write. Check it and write it under one lock, which every thread
    shares for that account.
  undone-write: >-
    Other customers can see a balance before you put it back. Check the source first, and write only if the transfer
    will go through.
  serialised: >-
    Customers need the same lock even when they have no account in common. Use one lock for each account, and hold no
    other lock while you call the ledger.

further_hints:
  - A lock protects an account only if both methods take it before they read, and keep it until they have written.
  - Two opposite transfers take the same two locks in opposite orders. Each gets one, and waits for the other.
  - >-
    Choose the order of the two locks from the accounts' names, whichever way the money goes. When both names are the
    same, take the lock only once.

ways_to_solve: |
  - **Both locks, in the order of the names.** This is the usual way. Nobody sees a transfer that is half done.
  - **One lock at a time:** withdraw, release, and then deposit. It cannot deadlock, but for a moment the money is in
    neither account.
  - **Claim both accounts in one step,** with a `Condition` and a set of busy accounts. It needs no order, but a
    transfer can be overtaken again and again.
  - **Try the second lock, and back off.** It needs a random pause, or two threads can collide for ever.

quiz:
  - question: Python has a GIL. Why can `write(account, read(account) + 10)` still lose an update?
    choices:
      - It can only on a machine with several cores.
      - Another thread can run between the read and the write.
      - The GIL does not cover integers.
    answer: 2
    why: The GIL lets one thread run at a time. It does not keep that thread running until your statement ends.
    why_not:
      1: One core also switches between threads, and it can do so between the read and the write.
      3: The GIL covers all Python code. But it covers single steps, and this line has several.
  - question: Every thread takes its locks in alphabetical order. Why can they not deadlock?
    choices:
      - No thread ever has to wait.
      - Locks are then released in the same order.
      - A thread waits only for a later lock than any it holds, so the waiting cannot form a circle.
    answer: 3
    why: A circle would need some thread to hold a later lock and wait for an earlier one.
    why_not:
      1: Threads still wait for a busy account. But each wait ends.
      2: Releasing a lock never waits, so the order of releases does not matter.
  - question: You rewrite the bank for asyncio, in one thread, with `await ledger.read(...)`. Do you still need locks?
    choices:
      - Yes, because another task can run at each `await`.
      - No, because there is only one thread.
    answer: 1
    why: Cooperative tasks switch in fewer places, but the wait between the read and the write is one of them.
    why_not:
      2: While one task awaits its read, another task in the same thread can read the same balance.

search:
  schedules: 30
  steps: 20000

limits:
  simulated_seconds: 30
  quiet_seconds: 10
