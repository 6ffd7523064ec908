"""One call of the submission, in a process of its own."""

import importlib.util
import os
import sys
from collections.abc import Awaitable
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from grader.inside.protocol.process import Began, Request
from grader.inside.protocol.reports import Outcome
from grader.inside.runtime import link
from grader.inside.runtime.interpreter import warm_up
from grader.inside.runtime.outcome import describe_error, describe_value
from grader.inside.runtime.services import unpack_text
from grader.inside.settings import Settings

OWN_FRAMES = 50  # those of the runtime do not count against the student's depth of recursion


def main() -> NoReturn:
    """Where there is no fork server."""
    settings = Settings.from_environment()
    warm_up(settings, "spawn")
    call_submission(settings)


def call_submission(settings: Settings) -> NoReturn:
    pid = os.getpid()

    def finish(outcome: Outcome) -> NoReturn:
        if os.getpid() != pid:  # a forked copy that ran on
            os._exit(0)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        link.clock.finish(outcome)

    async def finish_in_loop(pending: Awaitable[object]) -> None:
        # Closing the loop waits for its threads, which is not the call's time.
        try:
            if request.on_loop:
                link.clock.answer_probe(sys.modules["asyncio"].get_running_loop())
            outcome = describe_value(await pending)
        except BaseException as error:
            outcome = describe_error(error)
        finish(outcome)

    sys.path.insert(0, settings.code_folder)
    sys.setrecursionlimit(sys.getrecursionlimit() + OWN_FRAMES)
    os.environ["PYTHONPATH"] += os.pathsep + settings.code_folder
    request: Any = link.clock.join_as_caller().request
    try:
        function, arguments = _prepare(request)
        if function is None:
            finish(Outcome("missing", request.function))
        link.clock.send(Began())
        value = function(*arguments)
        if isinstance(value, Awaitable):
            import asyncio

            asyncio.run(finish_in_loop(value))
        finish(describe_value(value))
    except BaseException as error:
        finish(describe_error(error))


def _prepare(request: Request) -> tuple[Any, list[Any]]:
    """A driver's name is either a function of driver.py, or `module.function` among the runtime's own drivers."""
    module = run_module(request.module) if request.module else None
    function = getattr(module, request.function, None)
    if module and not callable(function):
        return None, []
    arguments = unpack_text(request.arguments)
    if not request.driver:
        return function, arguments
    owner, _, name = request.driver.rpartition(".")
    sys.modules.pop("driver", None)  # the submission may have imported and changed it
    drivers = importlib.import_module(f"grader.inside.runtime.drivers.{owner}" if owner else "driver")
    return getattr(drivers, name), [function, *arguments]


def run_module(name: str) -> ModuleType:
    """As Python runs a script: without the import lock, on which a pool at the top level would hang."""
    package, _, attribute = name.rpartition(".")
    parent = run_module(package) if package else None
    if parent and name in sys.modules:  # its package has imported it
        return sys.modules[name]
    spec: Any = importlib.util.find_spec(name)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if parent:
        setattr(parent, attribute, module)
    return module
