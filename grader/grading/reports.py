"""Reading what the submission's processes reported. They can say anything, so what is malformed is dropped."""

from contextlib import suppress
from typing import Any, TypeVar

from msgspec import Struct

from grader.inside.protocol.encoding import Decoder
from grader.inside.protocol.host import StampedReport
from grader.inside.protocol.reports import AnyReport, Origin, Outcome
from grader.inside.protocol.values import unpack

Report = TypeVar("Report")
_decode: Decoder[AnyReport] = Decoder(AnyReport)
_decode_origin: Decoder[Origin] = Decoder(Origin)
_decode_outcome: Decoder[Outcome] = Decoder(Outcome)


class Opaque(Struct, frozen=True, eq=False):
    """An object of the submission's that is not plain data. It equals nothing."""

    description: str
    is_repr: bool = False


class Reports:
    def __init__(self, stamped: list[StampedReport]) -> None:
        self._all: list[tuple[int, int, Any]] = []
        for time, process, text in stamped:
            with suppress(ValueError):
                self._all.append((time, process, _decode(text)))

    def stamped(self, kind: type[Report]) -> list[tuple[int, int, Report]]:
        """With the judge's time and the number of the process."""
        return [each for each in self._all if isinstance(each[2], kind)]

    def of(self, kind: type[Report]) -> list[Report]:
        return [report for _, _, report in self._all if isinstance(report, kind)]


def read_origin(text: str) -> Origin:
    try:
        return _decode_origin(text)
    except ValueError:
        return Origin("", [])


def read_outcome(text: str) -> Outcome | None:
    try:
        outcome = _decode_outcome(text)
    except ValueError:
        return None
    return None if outcome.kind == "raised" and not outcome.error else outcome


def opaque(tag: str, content: Any) -> Opaque:
    return Opaque(content[:200] if tag == "object" and isinstance(content, str) else "object")


def read_value(packed: Any) -> Any:
    try:
        return unpack(packed, opaque)
    except (ValueError, RecursionError):
        return Opaque("value that cannot be checked")
