"""Following an answer as the student edits it."""

from collections.abc import Iterator
from pathlib import Path

import watchfiles

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.submission.files import Submission
from grader.submission.reading import read_answer
from grader.wording import Announce

SETTLE_MS = 10  # an editor's save is several events
LOOK_ANYWAY_MS = 500  # for helpers in folders below, and file systems that send no events


def each_save(answer: Path, exercise: Exercise, last: Submission, announce: Announce) -> Iterator[Submission]:
    """Yields whenever the answer or a helper differs from what was yielded last."""
    complaint = ""
    for _ in watchfiles.watch(
        answer.resolve().parent, recursive=False, step=SETTLE_MS, rust_timeout=LOOK_ANYWAY_MS, yield_on_timeout=True
    ):
        try:
            current = read_answer(answer, exercise)
        except UsageError as error:
            # Editors that save by renaming leave a moment with no file, which needs no message.
            if answer.exists() and str(error) != complaint:
                announce(complaint := str(error))
            continue
        if current != last and current.source:  # other editors empty the file before they write it
            last, complaint = current, ""
            yield current
