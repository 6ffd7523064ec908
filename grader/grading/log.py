"""An entry in the log of what the submission asked of the outside world."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grader.inside.protocol.host import Fate
from grader.inside.protocol.reports import Place


class LoggedCall(NamedTuple):
    """One try at a page, a job or an operation of a service. Times are seconds since the submission's call began."""

    key: str  # a page's path, a job's input, or an operation's name and arguments
    start: float
    end: float  # when it ended or was given up, or else when the submission's call did
    fate: Fate | None  # None if it did not run to its end
    process: int  # from 1 for the caller's; 0 for a request
    operation: str  # for a page or a job, its noun
    arguments: tuple[Any, ...]
    result: Any
    error: BaseException | None
    thread: str
    stack: list[Place]
    service: Any = None
    number: int = 0  # its position in the log

    @property
    def line(self) -> int | None:
        return self.stack[-1].line if self.stack else None

    @property
    def at(self) -> str:
        """In an assertion's message, this becomes " at file.py:9", and the finding points there."""
        return f"{{at:call:{self.number}}}"


def seconds_after_first(calls: Sequence[LoggedCall]) -> float:
    """From the first start to the last end of the calls that began once the first had ended."""
    later = [call for call in calls if call.start >= calls[0].end]
    return max(call.end for call in later) - later[0].start if later else 0
