title: Fan out subprocesses
file: launcher.py
entry: run_commands
provides: [linter.py]
work: [linter.lint]

checks:
  - {id: output, title: Outcomes come in the order of the commands, points: 1}
  - {id: overlap, title: Some commands overlap, points: 2, aim: true}
  - {id: all-at-once, title: All commands run at once, points: 2, aim: true}
  - {id: exit-code, title: A failure's exit code is returned, points: 1}
  - {id: full-pipe, title: Much output does not deadlock, points: 1}
  - {id: drained, title: No command waits to be read, points: 1}
  - {id: timeout, title: A slow command is killed and waited for, points: 1}
  - {id: cannot-start, title: A failed start leaves no child behind, points: 1}

hints:
  sequential: This line waits for a child before the next one is started. Start them all first, and then wait.
  too-few-at-once: Something limits how many commands run at once. There can be four, and each needs its own worker.
  deadlock: >-
    This wait never ends. A child whose pipe is full waits for you to read it, so it cannot end. Is somebody reading
    both pipes of every child while you wait here?
  limit: >-
    This wait went on for too long. A child whose pipe is full waits for you to read it, so it cannot end. Is somebody
    reading both pipes of every child while you wait here?
  child-left: >-
    A child was still running, or not waited for, when your function ended. Follow each way out of the function,
    exceptions too, and end and wait for every child there.
  wrong-result: >-
    Each command needs the outcome that the stub's `run_one` gives: its exit code and its two streams as `bytes`, or
    `None` if your timeout killed it.

mistakes:
  pipe-full: >-
    A child stood still because nobody read its pipe. Both pipes of every child need a reader all the time. Or give the
    children files, which never fill up.
  wrong-exit-code: >-
    This is not the child's own exit code. Return its `returncode` unchanged, and read that only after you have waited
    for the child.
  missed-deadline: >-
    A command ran past its timeout. Each timeout counts from that command's start, and not from when you begin to wait
    for it. When the time is up, kill the child.

further_hints:
  - The stub's `run_one` is right for one command. Read what `subprocess.run` does for you before you replace it.
  - >-
    Each child needs somebody to read it from its start: a thread or a task of its own. Or give it files, which
    never fill up, in place of pipes.
  - >-
    If you start children yourself, do so inside a `try` whose `finally` kills and waits for each one that is
    still running.

ways_to_solve: |
  - **A thread for each `subprocess.run`.** It is the shortest way, since `run` reads, kills and waits for you. After a
    failed start, it lets the other commands finish.
  - **A task for each child, in a `TaskGroup`.** It suits async programs, and stops the others at once after a failure.
    Each task has to kill its child and wait for it.
  - **Temporary files in place of pipes.** It needs no threads and no tasks, but you get the output only at the end,
    and you have to work out each deadline.

quiz:
  - question: You start a child with `stdout=PIPE`, call `wait()`, and then read. It writes 1 MB. What happens?
    choices: [Both wait for ever, You get the first 64 kB, You get all of it]
    answer: 1
    why: The child waits for room in the pipe, and you wait for the child. With little output, the same code works.
    why_not:
      2: The pipe holds 64 kB, but you never get as far as reading it, because `wait()` does not return.
      3: A pipe does not grow. The child can write the rest only while you read.
  - question: "`child.communicate(timeout=1)` raises `TimeoutExpired`. What is the child doing?"
    choices: [It has been killed, It is a zombie, It is still running]
    answer: 3
    why: Only your wait has ended. `subprocess.run` kills the child and waits for it; with `Popen`, you have to.
    why_not:
      1: "`communicate` does not kill the child. That is what `subprocess.run` does after a timeout."
      2: A zombie has ended and has not been waited for. This child has not ended.
  - question: Four threads each call `subprocess.run` on a CPU-bound program. How many cores can be busy?
    choices: ["One, because of the GIL", Four, "None, until the threads are joined"]
    answer: 2
    why: The work happens in four other processes. The threads only wait, and a waiting thread does not hold the GIL.
    why_not:
      1: The GIL limits the threads of one Python process. These programs are separate processes.
      3: A thread runs from its start. Joining it only waits for its end.

limits:
  quiet_seconds: 10
