- reference: right-process-pool.py
  mutant: 'index_all: drop `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    An executor that nothing refers to ends its workers by itself, once their work is done.
- reference: right-process-pool.py
  mutant: 'index_all: drop the finally of `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    After a cancellation, the executor is dropped without a shutdown, and then ends its workers by itself. It has no
    further document to start.
