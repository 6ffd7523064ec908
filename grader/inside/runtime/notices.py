"""Mistakes that Python only warns about, or raises far from where they were made."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import CoroutineType
from typing import Any

from grader.inside.protocol.reports import Notice
from grader.inside.runtime import link
from grader.inside.runtime.frames import innermost_places, own_places
from grader.inside.runtime.outcome import describe_error
from grader.inside.runtime.patching import Function, replace_method, when_imported


def watch_for_mistakes() -> None:
    sys.set_coroutine_origin_tracking_depth(1)
    sys.breakpointhook = _breakpoint
    when_imported("pdb", lambda pdb: setattr(pdb, "set_trace", _breakpoint))
    vars(warnings)["_warn_unawaited_coroutine"] = _note_unawaited  # the interpreter looks it up by this name
    when_imported("multiprocessing.reduction", lambda module: _watch_pickling(module.ForkingPickler))
    when_imported("threading", lambda module: _watch_workers(module.Thread, "thread"))
    when_imported("multiprocessing.process", lambda module: _watch_workers(module.BaseProcess, "process"))
    when_imported("asyncio.base_events", _watch_event_loops)


@contextmanager
def report_errors(subject: str) -> Iterator[None]:
    """An exception that ends a thread or a process is only printed, and the caller sees just what follows from it."""
    try:
        yield
    except Exception as error:
        _report_error(subject, error)
        raise


def _report_error(subject: str, error: BaseException) -> None:
    link.clock.report(Notice("raised", subject, error=describe_error(error).error))


def _watch_workers(worker: type, subject: str) -> None:
    def run(real: Function, self: object) -> None:
        with report_errors(subject):
            real(self)

    replace_method(worker, "run", run)


def _watch_event_loops(base_events: Any) -> None:
    def handle(real: Function, loop: object, context: dict[str, Any]) -> None:
        if isinstance(error := context.get("exception"), Exception):
            _report_error("task" if "future" in context else "callback", error)
        real(loop, context)

    replace_method(base_events.BaseEventLoop, "default_exception_handler", handle)


def _note_unawaited(coroutine: "CoroutineType[Any, Any, Any]") -> None:
    code = coroutine.cr_code
    # One that a library both wrote and dropped is not the student's mistake.
    if places := own_places(coroutine.cr_origin or ()) or own_places([(code.co_filename, code.co_firstlineno, "")]):
        name = re.sub(r".*<locals>\.", "", coroutine.__qualname__)
        name = f"asyncio.{name}" if os.path.basename(os.path.dirname(code.co_filename)) == "asyncio" else name
        link.clock.report(Notice("never-awaited", name, places))


def _watch_pickling(pickler: Any) -> None:
    """A pool pickles in a thread of its own, where a failure can be lost and leave the caller hanging."""
    real_dumps = pickler.dumps

    def dumps(value: object, protocol: int | None = None) -> Any:
        try:
            return real_dumps(value, protocol)
        except Exception as error:
            link.clock.report(Notice("unpicklable", ascii(str(error))[1:-1][:200]))
            raise

    pickler.dumps = staticmethod(dumps)


def _breakpoint(*_: object, **__: object) -> None:
    from grader.inside.runtime.debugger import start_debugger

    if not start_debugger(sys._getframe(1)):
        link.clock.report(Notice("breakpoint", "", innermost_places()))
