- reference: right-executor-per-worker.py
  mutant: 'supervise: drop `worker.shutdown()`'
  reason: >-
    A broken executor has ended its process and its thread already.
- reference: right-executor-per-worker.py
  mutant: 'supervise: drop `worker.shutdown()` (2)'
  reason: >-
    An executor that nothing refers to ends its workers by itself, once their work is done.
- reference: right-pipe-per-worker.py
  mutant: 'start_worker: drop `theirs.close()`'
  reason: >-
    `Process.start` forgets its arguments, so Python closes that end when `start_worker` returns.
- reference: right-pipe-per-worker.py
  mutant: 'serve: drop `pipe.close()`'
  reason: >-
    Nothing else refers to the pipe, so Python closes it when the loop goes on.
- reference: right-pipe-per-worker.py
  mutant: 'serve: swap `pool.pop(pipe).join()` and `pool.update([start_worker()])`'
  reason: >-
    The old worker is dead already, so the pool is never too large.
- reference: right-pipe-per-worker.py
  mutant: 'serve: drop `process.join()`'
  reason: >-
    Each worker has been told to stop, and multiprocessing reaps it at the next start or at exit.
