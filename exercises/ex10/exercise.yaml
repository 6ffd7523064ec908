title: Bounded concurrency, with backpressure
file: throttle.py
entry: upload_all
provides: [gallery.py]
work: [gallery._transfer]

checks:
  - {id: order, title: Links come in the order of the photos, points: 1}
  - {id: limit, title: Uploads overlap within the limit, points: 2, aim: true}
  - {id: busy, title: Uneven uploads keep every slot busy, points: 2, aim: true}
  - {id: wide, title: A limit of 12 is used in full, points: 1}
  - {id: read-ahead, title: Few photos are in memory at once, points: 3}
  - {id: error, title: A failed upload raises, points: 1}

hints:
  too-many-at-once: >-
    More uploads run than `limit` allows. Make one semaphore, or one set of workers, of that size in each call, and
    let every upload wait for it.
  too-few-at-once: >-
    Something smaller than `limit` holds the uploads back. `asyncio.to_thread` and a pool without a size have only 8
    threads on 4 cores.
  deadlock: >-
    Your code waits for a slot, a worker or room in a queue that never comes. When an upload fails, is its slot given
    back, and does the reading loop find out?

mistakes:
  idle-slot: >-
    Free slots wait for a slow upload. Start the next photo when any upload ends, and not when a whole batch or the
    oldest upload does.
  read-ahead: >-
    A limit on uploads does not slow the reading, so make the reading loop wait too. Count the photos that are being
    uploaded, those in a queue, and the one that waits to get into the queue.
  left-over: A call returned links from an earlier call. Keep the results in a local variable, not in a global one.

further_hints:
  - "`gather(*...)`, `list(...)` and a pool's `map` all run through the whole iterator before they wait for anything."
  - The loop that takes photos is the one that has to wait. It may go on when any upload ends, not just the oldest.
  - >-
    Either take a slot before you start each task and give it back in a `finally`, or start `limit` workers
    that each take their next photo from the same iterator. Keep each photo's position for the result.

ways_to_solve: |
  - **A semaphore, taken before each task starts.** It is short, and the reading loop waits with one photo in hand.
  - **`limit` workers and a bounded queue.** The queue's size sets how far the reader runs ahead. The reader must be
    stopped when the workers fail, which a `TaskGroup` does.
  - **`limit` workers that share the iterator.** Nothing waits in memory. With threads, take the position and the
    photo under one lock.
  - **`wait(..., return_when=FIRST_COMPLETED)`** on the running uploads. It works with tasks, threads and processes.

quiz:
  - question: You start a task for each of 10,000 photos, and each takes a `Semaphore(4)` first. What is bounded?
    choices:
      - The uploads, and the photos in memory.
      - The uploads, but not the photos in memory.
      - Neither.
    answer: 2
    why: Four tasks upload, and the other 9,996 wait, each with its photo.
    why_not:
      1: Each task gets its photo when it is made, before it waits for the semaphore.
      3: The semaphore does let only four uploads run.
  - question: Why is uploading in batches of 4 slower than keeping 4 slots filled?
    choices:
      - Three slots stand idle until the slowest upload of the batch ends.
      - Each batch needs a new event loop.
      - It is never slower.
    answer: 1
    why: A batch takes as long as its slowest member. A free slot could have started the next photo.
    why_not:
      2: All batches can run in one event loop, and starting one takes very little time.
      3: It is as fast only if all uploads take the same time.
  - question: A producer is always faster than its consumer. What does a larger queue between them change?
    choices:
      - The consumer gets more done in a second.
      - The producer never has to wait.
      - The producer starts waiting later, and more memory is used.
    answer: 3
    why: A queue smooths out bursts. Over time, the slower side sets the pace.
    why_not:
      1: The consumer is already busy all the time. A longer queue does not make it faster.
      2: Any bounded queue fills up in the end, and then the producer waits.

search:
  schedules: 20
  steps: 800

limits:
  quiet_seconds: 5
