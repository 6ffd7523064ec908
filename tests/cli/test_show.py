import os
import pty
import subprocess
from contextlib import suppress

import click
import pytest

from tests.answers import write
from tests.cli.lessons import LESSON, add_exercise
from tests.conftest import GRADE

LONG_NAME = "concurrent.futures.ProcessPoolExecutor.submit"


def shown_in_a_terminal(course, width):
    ours, theirs = pty.openpty()
    environment = os.environ | {"COLUMNS": str(width), "TERM": "xterm"}
    with subprocess.Popen([GRADE, "show", "one", "--course", course], stdout=theirs, env=environment) as showing:
        os.close(theirs)
        output = b""
        with suppress(OSError):  # this is how a terminal ends on Linux
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    assert showing.returncode == 0
    return click.unstyle(output.decode())


@pytest.mark.parametrize("width", [26, 200])
def test_a_lesson_fits_the_terminal_and_loses_no_word(tmp_path, width):
    course = add_exercise(tmp_path / "course", "one")
    write(course / "exercises/one/lesson.md", f"{LESSON}\nIt gets <name>.\n\n| Call |\n|---|\n| `{LONG_NAME}` |\n")
    shown = shown_in_a_terminal(course, width)
    assert "**" not in shown and "|" not in shown
    assert max(map(len, shown.splitlines())) <= min(width, 100)
    for text in ("double(2)#4", "https://example.org/manual", "whole", "10", "<name>", LONG_NAME):
        assert text in "".join(shown.split())
