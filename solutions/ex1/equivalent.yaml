- reference: right-requests-in-executor.py
  mutant: 'fetch_all: drop `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    An executor that nothing refers to ends its workers by itself, once their work is done.
- reference: right-requests-in-executor.py
  mutant: 'fetch_all: drop the finally of `pool.shutdown(wait=False, cancel_futures=True)`'
  reason: >-
    After a failure, the executor is dropped without a shutdown, and then ends its workers by itself.
