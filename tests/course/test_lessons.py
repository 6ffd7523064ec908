"""The programs in the bundled lessons print what the lessons say."""

import shutil
import subprocess
import sys

import pytest

from grader.course.course import Course
from grader.student.lesson import lesson_of, lesson_parser
from tests.answers import write

LESSONS = {exercise.id: lesson_of(exercise) for exercise in Course().exercises()}


def programs(lesson, language):
    """Each whole program, with the next block of its section if that is text."""
    heading, blocks, tokens = "", [], lesson_parser().parse(lesson)
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag == "h2":
            heading = tokens[at + 1].content
        elif token.type == "fence":
            blocks.append((heading, token.info.strip(), token.content))
    for (heading, kind, code), following in zip(blocks, [*blocks[1:], ("", "", "")], strict=False):
        is_whole = heading == "A worked example" if language == "python" else code.startswith("<?php")
        if kind == language and is_whole:
            yield code, following[2] if following[:2] == (heading, "text") else None


def every(language):
    return [pytest.param(*each, id=id) for id, lesson in LESSONS.items() for each in programs(lesson, language)]


def output_of(command, program):
    done = subprocess.run([*command, program], cwd=program.parent, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_every_lesson_has_a_worked_example():
    assert [id for id, lesson in LESSONS.items() if not list(programs(lesson, "python"))] == []


@pytest.mark.parametrize(("code", "printed"), every("python"))
def test_a_worked_example_needs_only_the_standard_library(tmp_path, code, printed):
    assert output_of([sys.executable, "-I", "-S"], write(tmp_path / "example.py", code)) == printed


@pytest.mark.skipif(not shutil.which("php"), reason="php-cli is not installed")
@pytest.mark.parametrize(("code", "printed"), every("php"))
def test_a_php_program_needs_no_extension_and_gets_no_warning(tmp_path, code, printed):
    php = ["php", "-n", "-d", "display_errors=stderr", "-d", "error_reporting=-1"]
    assert output_of(php, write(tmp_path / "example.php", code)) == printed
