title: CPU work to a process pool
file: cruncher.py
entry: crunch_all
provides: [workload.py]
work: [workload.crunch]

checks:
  - {id: order, title: Results come in the order of the jobs, points: 1}
  - {id: overlap, title: Some of 8 jobs run in parallel, points: 2, aim: true}
  - {id: all-cores, title: 8 jobs use all 4 cores, points: 2, aim: true}
  - {id: uneven, title: Uneven jobs keep the cores busy, points: 2}
  - {id: many, title: 100 small jobs share a few workers, points: 1}
  - {id: error, title: A bad job's ValueError reaches the caller, points: 1}
  - {id: empty, title: No jobs gives an empty list, points: 1}

hints:
  sequential: One core works while three stand idle. What could you hand out before you wait for anything?

limits:
  cpu_seconds: 8
  memory_mb: 1024
