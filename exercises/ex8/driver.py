"""Makes the commands, and turns their outcomes into plain data."""

import asyncio
import subprocess
import time
from collections.abc import Awaitable, Callable

from linter import NOISE, command_for

RunCommands = Callable[[list[list[str]], float], object]
Source = tuple[str | None, int]  # with its lines of noise; None stands for a program that does not exist


def launch(run_commands: RunCommands, sources: list[Source], timeout: float, linger: float) -> object:
    """Lingers afterwards, so that a child that was not stopped shows itself."""
    # Dropping a Popen reaps its child if that happens to be dead already, which would leave a verdict to a race.
    subprocess.Popen.__del__ = lambda _: None  # type: ignore[method-assign]
    commands = [command_for(source, noise) if source else ["no-such-linter"] for source, noise in sources]
    expected = OSError if ["no-such-linter"] in commands else ()

    async def on_the_loop(pending: Awaitable[object]) -> object:
        try:
            report = _plain(await pending)
        except* expected:
            report = "OSError"
        await asyncio.sleep(linger)
        return report

    outcomes = None
    try:
        outcomes = run_commands(commands, timeout)
        report = _plain(outcomes)
    except* expected:
        report = "OSError"
    if isinstance(outcomes, Awaitable):
        return on_the_loop(outcomes)
    time.sleep(linger)
    return report


def _plain(outcomes: object) -> object:
    return [_plain_outcome(outcome) for outcome in outcomes] if isinstance(outcomes, list) else outcomes


def _plain_outcome(outcome: object) -> object:
    """The noise is counted, which keeps the result small."""
    match outcome:
        case (code, bytes() | bytearray() as out, bytes() | bytearray() as err):
            streams = {"standard output": out, "standard error": err}
            return {"exit code": code} | {
                name: [data.count(NOISE), data.replace(NOISE, b"")[:200].decode(errors="replace")]
                for name, data in streams.items()
            }
    return outcome
