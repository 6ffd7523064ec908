- reference: right-bounded-queue.py
  mutant: 'upload_all: use `limit + 1` for `limit` in `range(limit)` (2)'
  reason: The spare `None` fits in the queue, and nobody reads it.
- reference: right-threads-first-completed.py
  mutant: 'upload_all: use `limit + 1` for `limit` in `ThreadPoolExecutor(limit)`'
  reason: The loop still hands the pool at most `limit` uploads at once.
- reference: right-threads-first-completed.py
  mutant: 'upload_all: use `len(running) == limit + 1` for `len(running) == limit`'
  reason: The pool still runs `limit` uploads, and one more photo in memory is allowed.
- reference: right-threads-first-completed.py
  mutant: 'upload_all: drop `future.result()`'
  reason: The last line still raises the failure. The lesson does not ask to stop early.
