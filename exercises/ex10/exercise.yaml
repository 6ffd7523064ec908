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
  too-many-at-once: What does an upload wait for before it may start, and do all uploads wait for the same thing?
  deadlock: When an upload fails, what becomes of its slot or its worker, and who is still counting on it?

mistakes:
  idle-slot: One slow upload should hold up one slot. What are the other slots waiting for?
  read-ahead: Limiting the uploads does not slow the reading. What makes your code wait before it takes a photo?

further_hints:
  - "`gather(*...)`, `list(...)` and a pool's `map` all run through the whole iterator before they wait for anything."
  - The loop that takes photos is the one that has to wait. It may go on when any upload ends, not just the oldest.
  - >-
    Either take a slot before you start each task and give it back in a `finally`, or start `limit` workers
    that each take their next photo from the same iterator. Keep each photo's position for the result.

quiz:
  - question: You start a task for each of 10,000 photos, and each takes a `Semaphore(4)` first. What is bounded?
    choices:
      - The uploads, and the photos in memory.
      - The uploads, but not the photos in memory.
      - Neither.
    answer: 2
    why: Four tasks upload, and the other 9,996 wait, each with its photo.
  - question: Why is uploading in batches of 4 slower than keeping 4 slots filled?
    choices:
      - Three slots stand idle until the slowest upload of the batch ends.
      - Each batch needs a new event loop.
      - It is never slower.
    answer: 1
    why: A batch takes as long as its slowest member. A free slot could have started the next photo.
  - question: A producer is always faster than its consumer. What does a larger queue between them change?
    choices:
      - The consumer gets more done in a second.
      - The producer never has to wait.
      - The producer starts waiting later, and more memory is used.
    answer: 3
    why: A queue smooths out bursts. Over time, the slower side sets the pace.

limits:
  quiet_seconds: 5
