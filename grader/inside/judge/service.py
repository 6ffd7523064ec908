"""The judge answers one JSON line at a time from the host, and ends when its input does."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NoReturn

from grader.inside.judge.call import Call
from grader.inside.judge.premises import Premises
from grader.inside.judge.program import HostGone, Program


def serve(
    messages: Iterable[bytes], new_program: Callable[[dict[str, Any], Premises], Program], premises: Premises
) -> NoReturn:
    program = None
    try:
        with suppress(HostGone, BrokenPipeError):
            for message in map(json.loads, messages):
                if load := message.get("load"):
                    if not (program and program.take_new_source(load)):
                        if program:
                            program.close()
                            program = None
                        program = new_program(load, premises)
                    port = premises.web.getsockname()[1]
                    _reply({"port": port, "can_simulate": program.can_simulate, "real_time": program.real_time})
                elif program:
                    _judge(Call(message["call"], program, premises))
    finally:
        if program:
            program.close()
        premises.close()
    os._exit(0)  # nothing is left to finalise, and the container's removal waits for us


def _judge(call: Call) -> None:
    try:
        _reply(call.run())  # the host reads the trace while we clear up
    finally:
        call.clear_up()


def _reply(message: object) -> None:
    with open(1, "wb", closefd=False) as host:
        host.write(json.dumps(message).encode() + b"\n")
