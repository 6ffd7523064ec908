"""Reading the base from a CI job's environment, and writing the job's reports."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.ci import github
from grader.ci.conclusion import Conclusion
from grader.ci.history import GitHistory
from grader.ci.log import inert
from grader.ci.tree import repository_of
from grader.errors import GradeError, GraderFailure
from grader.report import junit
from grader.storage import write_atomically


def is_pull_request() -> bool:
    return github.is_pull_request() or bool(_gitlab_base())


def base_from_environment(history: GitHistory) -> str:
    return github.base(history) if github.is_pull_request() else _gitlab_base()


def _gitlab_base() -> str:
    # GitLab sets the first only when it builds the merged result, for which the second is too old.
    names = ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA")
    return next(filter(None, map(os.environ.get, names)), "")


def record(conclusion: Conclusion, junit_file: Path | None) -> None:
    is_final = conclusion.score is not None
    _write(junit_file, junit.report(conclusion.results) if is_final else junit.failure_report(conclusion.headline))
    github.record(conclusion)


@contextmanager
def recording_failure(junit_file: Path | None) -> Iterator[None]:
    """Any message may quote a file name or the submission, so each one is escaped."""
    try:
        yield
    except Exception as error:
        if isinstance(error, GradeError):
            failure = type(error)(inert(str(error)))
        else:
            cause = str(error) if isinstance(error, OSError) else traceback.format_exc()
            failure = GraderFailure(inert(f"{cause}\nNothing was scored. Run the job again, and report a recurrence."))
        with suppress(OSError, GradeError):  # the failure may be that nothing can be written
            github.record_failure(str(failure))
            _write(junit_file, junit.failure_report(str(failure)))
        raise failure from None


def _write(file: Path | None, content: bytes) -> None:
    if file:
        repository_of(file.parent)  # refuses a folder that the checkout links elsewhere
        write_atomically(file, content)  # replaces a link, and does not write through it
