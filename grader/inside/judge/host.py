"""The judge's end of its line to the host. It serves one request after another, and ends when its input does."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NoReturn

from grader.inside.judge.call import Call
from grader.inside.judge.program import HostGone, Program
from grader.inside.judge.resources import Resources
from grader.inside.protocol.encoding import Decoder, Message, to_lines
from grader.inside.protocol.host import Action, FromHost, Load, Resume, Scenario

_decode: Decoder[FromHost] = Decoder(FromHost)


class Host:
    def __init__(self, lines: Iterator[bytes]) -> None:
        self._lines = lines
        self._output = open(1, "wb", closefd=False)  # noqa: SIM115 - it lasts as long as the judge

    def send(self, messages: Iterable[Message]) -> None:
        self._output.write(to_lines(messages))
        self._output.flush()

    def receive(self) -> FromHost:
        if not (line := next(self._lines, b"")).endswith(b"\n"):
            raise HostGone
        return _decode(line)

    def exchange(self, messages: Iterable[Message]) -> tuple[list[Action], Resume]:
        self.send(messages)
        actions: list[Action] = []
        while not isinstance(message := self.receive(), Resume):
            assert not isinstance(message, Load | Scenario)
            actions.append(message)
        return actions, message


def serve(lines: Iterator[bytes], new_program: Callable[[Load], Program], resources: Resources) -> NoReturn:
    host, program = Host(lines), None
    try:
        with suppress(HostGone, BrokenPipeError):
            while True:
                message = host.receive()
                if isinstance(message, Load):
                    if program and not program.take_new_source(message):
                        program.close()
                        program = None
                    program = program or new_program(message)
                    host.send([program.loaded()])
                elif program and isinstance(message, Scenario):
                    call = Call(message, program, resources, host)
                    try:
                        host.send([call.run()])  # the host reads the trace while we clean up
                    finally:
                        call.clean_up()
    finally:
        if program:
            program.close()
        resources.close()
    os._exit(0)  # nothing is left to finalise, and the container's removal waits for us
