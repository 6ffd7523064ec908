"""What a CI job gives to a grading, and the records that it gets back."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.ci import github
from grader.ci.conclusion import Conclusion
from grader.ci.log import inert
from grader.ci.tree import repository_of
from grader.errors import GradeError, GraderFailure
from grader.report import junit
from grader.storage import write_atomically


def base_from_environment() -> str | None:
    # GitLab sets the first only when it builds the merged result, for which the second is too old.
    gitlab = os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") or os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
    return github.base() or gitlab or None


def record(conclusion: Conclusion, junit_file: Path | None) -> None:
    _write(junit_file, junit.report(conclusion.results))
    github.record(conclusion)


@contextmanager
def recording_failure(junit_file: Path | None) -> Iterator[None]:
    """Any message may quote a file name or the submission, so none leaves here as it came."""
    try:
        yield
    except Exception as error:
        if isinstance(error, GradeError):
            failure = type(error)(inert(str(error)))
        else:
            cause = str(error) if isinstance(error, OSError) else traceback.format_exc()
            failure = GraderFailure(inert(f"{cause}\nNothing was scored. Run the job again, and report a recurrence."))
        with suppress(OSError, GradeError):  # being unable to write may be the very failure
            github.record_failure(str(failure))
            _write(junit_file, junit.failure_report(str(failure)))
        raise failure from None


def _write(file: Path | None, content: bytes) -> None:
    if file:
        repository_of(file.parent)  # refuses a folder that the checkout links elsewhere
        write_atomically(file, content)  # replaces a link, and does not write through it
