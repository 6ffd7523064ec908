"""Turning stacks into the student's own lines."""

import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from types import FrameType, TracebackType

from grader.inside.protocol.reports import Place
from grader.inside.settings import Settings

MAX_FRAMES = 20
# A thread that is stopped in one of these calls is blocked by something else.
_NEVER_BLOCKING = re.compile(r"list|tuple|sorted|next|(time\.)?(time|monotonic|perf_counter)(_ns)?")


@cache
def own_files() -> dict[str, str]:
    """The name of each of the student's files, by its path."""
    settings = Settings.from_environment()
    return {os.path.normpath(os.path.join(settings.code_folder, name)): name for name in settings.own_files}


def stack_of(frame: FrameType | None) -> list[FrameType]:
    """Outermost first, as everywhere here."""
    stack = []
    while frame:
        stack.append(frame)
        frame = frame.f_back
    return stack[::-1]


def own_places(places: Iterable[tuple[str, int | None, str]]) -> list[Place]:
    own = own_files()
    return [Place(own[path], line, function) for path, line, function in places if path in own and line][-MAX_FRAMES:]


def places_in_stack(stack: list[FrameType], name_the_call: bool = False) -> list[Place]:
    own = own_files()
    frames = [frame for frame in stack if frame.f_code.co_filename in own and frame.f_lineno][-MAX_FRAMES:]
    places = [Place(own[frame.f_code.co_filename], frame.f_lineno, frame.f_code.co_name) for frame in frames]
    if places and name_the_call:  # which costs a parse of the file
        places[-1] = places[-1]._replace(calling=_name_of_call(frames[-1]))
    return places


def innermost_places(count: int = 3) -> list[Place]:
    """The student's lines that led to the current call."""
    own, places = own_files(), list[Place]()
    frame: FrameType | None = sys._getframe(1)
    while frame and len(places) < count:
        if (name := own.get(frame.f_code.co_filename)) and frame.f_lineno:
            places.insert(0, Place(name[:80], frame.f_lineno, frame.f_code.co_name[:40]))
        frame = frame.f_back
    return places


def places_in_traceback(traceback: TracebackType | None) -> Iterator[tuple[str, int, str]]:
    while traceback:
        code = traceback.tb_frame.f_code
        yield code.co_filename, traceback.tb_lineno, code.co_name
        traceback = traceback.tb_next


def places_in_text(traceback: str) -> Iterator[tuple[str, int, str]]:
    """A worker process sends its traceback as text."""
    for path, line, function in re.findall(r'File "(.+)", line (\d+), in (\S+)', traceback):
        yield path, int(line), function


def _name_of_call(frame: FrameType) -> str:
    """What the frame is calling, as the student wrote it, such as `time.sleep`."""
    positions = itertools.islice(frame.f_code.co_positions(), max(0, frame.f_lasti // 2), None)
    line, end_line, column, end_column = next(positions, (None,) * 4)
    start, name = _calls_by_end(frame.f_code.co_filename).get((end_line, end_column), ((0, 0), ""))
    return name if start <= (line or 0, column or 0) else ""  # else it is a statement that ends in that call


@cache
def _calls_by_end(path: str) -> dict[tuple[int | None, int | None], tuple[tuple[int, int], str]]:
    import ast

    def name(node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call):
            return f"{name(node.func)}(...)"
        return node.id if isinstance(node, ast.Name) else "(...)"

    with open(path, "rb") as file:
        calls = [node for node in ast.walk(ast.parse(file.read())) if isinstance(node, ast.Call)]
    return {
        (call.end_lineno, call.end_col_offset): ((call.lineno, call.col_offset), name(call.func))
        for call in calls
        if not _NEVER_BLOCKING.fullmatch(name(call.func))
    }
