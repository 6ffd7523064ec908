"""`grade exN --watch`"""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

from grader.cli.options import announce
from grader.course.exercise import Exercise
from grader.errors import GraderFailure
from grader.sandbox.choice import SandboxPlan
from grader.sandbox.sandbox import Sandbox
from grader.submission.files import Submission


def grade_each_save(
    answer: Path,
    exercise: Exercise,
    first: Submission,
    plan: SandboxPlan,
    grade_in: Callable[[Sandbox, Submission], int],
) -> int:
    """One sandbox stays ready for all the saves. Returns the status of the last grading."""
    from grader.submission.watching import each_save

    status, opened = GraderFailure.exit_status, None
    watched = "the project" if exercise.manifest.is_project else answer.name
    try:
        for submission in itertools.chain([first], each_save(answer, exercise, first, announce)):
            announce(f"Grading {watched}...")
            try:
                opened = opened or plan.open(announce)
                status = grade_in(opened, submission)
            except GraderFailure as error:
                announce(f"Error: {error}")
                if opened:
                    opened.close()
                status, opened = error.exit_status, None
            announce(f"Watching {watched} since {time.strftime('%H:%M:%S')}. Save to grade again; Ctrl-C ends this.")
    except KeyboardInterrupt:
        pass
    finally:
        if opened:
            opened.close()
    return status
