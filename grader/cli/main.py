"""The entry point. It sets up Ctrl-C before it imports anything else, and turns each failure into an exit status."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress

INTERRUPTED = 130
_interrupted = False


def main() -> None:
    gc.set_threshold(100_000)  # most of a short run is imports, which make no garbage
    # CPython maps and unmaps memory for each call that crosses the end of a 16 KB block of frames. If a busy loop of an
    # import happens to lie there, that costs 0.03 s. One large frame makes the block large enough for all the others.
    _run.__code__ = _run.__code__.replace(co_stacksize=2**16)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # a shell ignores it for a background job
        signal.signal(signal.SIGINT, _on_interrupt)
    sys.unraisablehook = _on_unraisable
    try:
        status = _run()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        _exit_interrupted()
    gc.freeze()  # this skips the collection at exit
    sys.exit(status)


def _run() -> int:
    """Status 1 means a lower score, so no failure may end as Python and click would end it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from grader.cli.commands import grade

        return int(grade.main(prog_name="grade", standalone_mode=False) or 0)
    except Exception as error:
        if _interrupted:  # imports, class statements and pytest turn a KeyboardInterrupt into other errors
            raise KeyboardInterrupt from None
        from grader.cli.commands import report_failure

        return report_failure(error)


def _on_interrupt(*_: object) -> None:
    """The first Ctrl-C lets the command clean up. The second does not wait for that."""
    global _interrupted
    if _interrupted:
        _exit_interrupted()
    _interrupted = True
    raise KeyboardInterrupt


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python would print a Ctrl-C that arrives in a finalizer, and then carry on."""
    if unraisable.exc_type is KeyboardInterrupt:
        _exit_interrupted()
    sys.__unraisablehook__(unraisable)


def _exit_interrupted() -> None:
    """This is safe at any moment: files are replaced atomically, and child processes end when their input closes."""
    with suppress(OSError):
        os.write(2, b"Interrupted.\n")
    os._exit(INTERRUPTED)
