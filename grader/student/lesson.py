"""A lesson's text, and the Markdown that it is written in."""

from typing import TYPE_CHECKING

from grader.course.exercise import LESSON, Exercise

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def lesson_of(exercise: Exercise) -> str:
    return exercise.files[LESSON].decode("utf-8-sig", "replace")


def lesson_parser() -> "MarkdownIt":
    """Text in angle brackets stays text."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table")
