"""Mistakes that Python only warns about, or raises far from where they were made."""

import json
import os
import re
import sys
import warnings
from types import CoroutineType
from typing import Any

from grader.inside.link import tell
from grader.inside.patching import Function, replace_method
from grader.inside.runtime.frames import own_places
from grader.inside.runtime.outcome import describe_error


def watch_for_mistakes() -> None:
    sys.set_coroutine_origin_tracking_depth(1)
    vars(warnings)["_warn_unawaited_coroutine"] = note_unawaited  # the interpreter looks it up by this name
    if reduction := sys.modules.get("multiprocessing.reduction"):
        _watch_pickling(reduction.ForkingPickler)
    for module, worker in (("threading", "Thread"), ("multiprocessing.process", "BaseProcess")):
        if module in sys.modules:
            replace_method(getattr(sys.modules[module], worker), "run", _run_and_tell)


def note_unawaited(coroutine: "CoroutineType[Any, Any, Any]") -> None:
    code = coroutine.cr_code
    # One that a library both wrote and dropped is not the student's mistake.
    if places := own_places(coroutine.cr_origin or ()) or own_places([(code.co_filename, code.co_firstlineno, "")]):
        name = re.sub(r".*<locals>\.", "", coroutine.__qualname__)
        name = f"asyncio.{name}" if os.path.basename(os.path.dirname(code.co_filename)) == "asyncio" else name
        tell("notice", json.dumps({"kind": "never-awaited", "subject": name, "stack": places}))


def _run_and_tell(real: Function, worker: object) -> None:
    """An exception that ends a thread or a process is only printed, and the caller sees just its echo."""
    try:
        real(worker)
    except Exception as error:
        subject = "thread" if hasattr(worker, "native_id") else "process"
        tell("notice", json.dumps({"kind": "raised", "subject": subject} | describe_error(error)))
        raise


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
