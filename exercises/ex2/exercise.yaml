title: A task that starves the loop
file: indexer.py
entry: index_all
provides: [workload.py]
work: [workload.crunch]

checks:
  - {id: order, title: Documents are indexed in order, points: 1}
  - {id: rests, title: It rests between two, points: 2}
  - {id: long-document, title: The loop runs during a long document, points: 2, aim: true}
  - {id: responsive, title: Other clients never wait long, points: 3, aim: true}
  - {id: cancel, title: Nothing starts after a cancellation, points: 2}

hints:
  loop-blocked: >-
    The loop serves others only while you `await`. Waiting and computing each need their own way off it.

limits:
  cpu_seconds: 8
  memory_mb: 1024
