"""Mistakes that Python only warns about, or raises far from where they were made."""

import json
import re
import sys
import warnings
from types import CoroutineType
from typing import Any

from grader.inside.link import tell
from grader.inside.runtime.frames import own_places


def watch_for_mistakes() -> None:
    sys.set_coroutine_origin_tracking_depth(1)
    vars(warnings)["_warn_unawaited_coroutine"] = note_unawaited  # the interpreter looks it up by this name
    if reduction := sys.modules.get("multiprocessing.reduction"):
        _watch_pickling(reduction.ForkingPickler)


def note_unawaited(coroutine: "CoroutineType[Any, Any, Any]") -> None:
    # A coroutine that a library made and dropped is not the student's mistake.
    if places := own_places(coroutine.cr_origin or ()):
        name = re.sub(r".*<locals>\.", "", coroutine.__qualname__)
        tell("notice", json.dumps({"kind": "never-awaited", "subject": name, "stack": places}))


def _watch_pickling(pickler: Any) -> None:
    """A pool pickles in a thread of its own, where a failure can be lost and leave the caller hanging."""
    real_dumps = pickler.dumps

    def dumps(value: object, protocol: int | None = None) -> Any:
        try:
            return real_dumps(value, protocol)
        except Exception as error:
            tell("notice", json.dumps({"kind": "unpicklable", "subject": ascii(str(error))[1:-1][:200]}))
            raise

    pickler.dumps = staticmethod(dumps)
