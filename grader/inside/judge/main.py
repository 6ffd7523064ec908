"""The judge's process. It reads one JSON line at a time from the host, and ends when its input does."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from grader.inside.judge.call import Call
from grader.inside.judge.premises import Premises
from grader.inside.judge.program import HostGone, Program


def main(parent_folder: str, mode: str = "") -> None:
    """`mode` is "portable", the id of the user that the submission is to run as, or nothing."""
    portable = mode == "portable"
    kind, messages = _system(portable)
    premises = Premises(parent_folder, int(mode) if mode.isdigit() else None, portable)
    program = None
    try:
        with suppress(HostGone, BrokenPipeError):
            for message in map(json.loads, messages):
                if load := message.get("load"):
                    if not (program and program.take_new_source(load)):
                        if program:
                            program.close()
                            program = None
                        program = kind(load, premises)
                    _reply({"port": premises.web.getsockname()[1], "can_simulate": program.can_simulate})
                elif program:
                    _judge(Call(message["call"], program, premises))
    finally:
        if program:
            program.close()
        premises.close()
    os._exit(0)  # nothing is left to finalise, and the container's removal waits for us


def _system(portable: bool) -> tuple[type[Program], Iterator[bytes]]:
    if portable:
        from grader.inside.judge import portable as system

        return system.SpawnedProgram, system.host_messages()
    from grader.inside.judge.linux import program

    return program.ForkedProgram, program.host_messages()


def _judge(call: Call) -> None:
    try:
        _reply(call.run())  # the host reads the trace while we clear up
    finally:
        call.clear_up()


def _reply(message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()
