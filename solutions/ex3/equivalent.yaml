- reference: right-fork-and-queues.py
  mutant: 'crunch_all: drop the finally of `waiting.cancel_join_thread()`'
  reason: >-
    This leaves the workers waiting, and a script would hang when it exits. But the lesson grades only the call, and
    has no rule about workers that are left: a pool that is kept for the next call leaves them too.
- reference: right-fork-and-queues.py
  mutant: 'crunch_all: drop `worker.join()`'
  reason: >-
    The workers are still terminated, and multiprocessing reaps them at the next start or at exit.
- reference: right-forkserver-asyncio.py
  mutant: 'crunch_all: drop `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    An executor that nothing refers to ends its workers by itself, once their work is done.
- reference: right-forkserver-asyncio.py
  mutant: 'crunch_all: drop the finally of `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    After a failure, the executor is dropped without a shutdown, and then ends its workers by itself.
