"""One call of the submission, in a process of its own."""

import importlib.util
import json
import os
import sys
from collections.abc import Awaitable
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from grader.inside.link import ask
from grader.inside.runtime.inspector import start_inspector
from grader.inside.runtime.notices import watch_for_mistakes
from grader.inside.runtime.outcome import describe_error, describe_value
from grader.inside.settings import Settings


def call_submission(settings: Settings) -> NoReturn:
    pid = os.getpid()

    def finish(outcome: dict[str, object]) -> NoReturn:
        if os.getpid() == pid:  # and not a forked copy that ran on
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):
                    stream.flush()
            ask("ended", json.dumps(outcome))
        os._exit(0)

    async def finish_in_loop(pending: Awaitable[object]) -> None:
        # Closing the loop waits for its threads, which is not the call's time.
        try:
            outcome = describe_value(await pending)
        except BaseException as error:
            outcome = describe_error(error)
        finish(outcome)

    sys.path.insert(0, settings.code_folder)
    os.environ["PYTHONPATH"] += os.pathsep + settings.code_folder
    if random := sys.modules.get("random"):
        random.seed(0)
    start_inspector(counts_threads=settings.real_time)
    watch_for_mistakes()
    request = ask("request")
    try:
        function = getattr(_run_module(request["module"]), request["function"], None)
        if not callable(function):
            finish({"missing": request["function"]})
        arguments: list[Any] = request["arguments"]
        if request["driver"]:
            arguments = [function, *arguments]
            function = getattr(importlib.import_module("driver"), request["driver"])
        ask("began")
        value = function(*arguments)
        if isinstance(value, Awaitable):
            import asyncio

            asyncio.run(finish_in_loop(value))
        finish(describe_value(value))
    except BaseException as error:
        finish(describe_error(error))


def _run_module(name: str) -> ModuleType:
    """As Python runs a script: without the import lock, on which a pool at the top level would hang."""
    spec: Any = importlib.util.find_spec(name)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
