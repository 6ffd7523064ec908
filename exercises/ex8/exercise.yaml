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
  sequential: Starting a child and waiting for it are two steps. Does this line do both?
  deadlock: >-
    What is the child waiting for, while you wait here? A pipe holds only so much. And if one task has raised,
    who sees the others to their end?
  limit: A pipe holds only so much. What is the child waiting for, while you wait here?
  child-left: Follow each way out of your function, exceptions too. Is every child ended there, and waited for?
  wrong-result: Compare each outcome with the stub's. What are its three parts, and of what types?

mistakes:
  pipe-full: While you wait for a child to end, who reads what it and the others write?
  wrong-exit-code: A child's exit code is known only once it has been waited for. When do you read it, and from where?
  missed-deadline: All the children started together. From when does each one's timeout count, and who stops it?

further_hints:
  - The stub's `run_one` is right for one command. Read what `subprocess.run` does for you before you replace it.
  - >-
    Each child needs somebody to read it from its start: a thread or a task of its own. Or give it files, which
    never fill up, in place of pipes.
  - >-
    If you start children yourself, do so inside a `try` whose `finally` kills and waits for each one that is
    still running.

quiz:
  - question: You start a child with `stdout=PIPE`, call `wait()`, and then read. It writes 1 MB. What happens?
    choices: [Both wait for ever, You get the first 64 kB, You get all of it]
    answer: 1
    why: The child waits for room in the pipe, and you wait for the child. With little output, the same code works.
  - question: "`child.communicate(timeout=1)` raises `TimeoutExpired`. What is the child doing?"
    choices: [It has been killed, It is a zombie, It is still running]
    answer: 3
    why: Only your wait has ended. `subprocess.run` kills the child and waits for it; with `Popen`, you have to.
  - question: Four threads each call `subprocess.run` on a CPU-bound program. How many cores can be busy?
    choices: ["One, because of the GIL", Four, "None, until the threads are joined"]
    answer: 2
    why: The work happens in four other processes. The threads only wait, and a waiting thread does not hold the GIL.

limits:
  quiet_seconds: 10
