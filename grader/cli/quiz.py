"""`grade quiz`"""

import io
import sys
from pathlib import Path

import click

from grader.cli.options import course_option, exercise_argument, say


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str | None, course_folder: Path | None) -> None:
    """Check your understanding with a few questions.

    Answer with a letter or a number, or q to stop. Answers may be piped in, one a line. It earns no points.
    """
    from grader.cli.student import exercise_for
    from grader.student.quiz import LETTERS, reply_to

    exercise = exercise_for(exercise_id, course_folder)
    if not (questions := exercise.manifest.quiz):
        say(f"{exercise.id} has no quiz. `grade show {exercise.id}` shows its lesson.")
        return
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    right = answered = 0
    for question in questions:
        say(question.question, f"{answered + 1}/{len(questions)} ", bold=True)
        for letter, choice in zip(LETTERS, question.choices, strict=False):
            say(choice, f"  {letter}) ")
        chosen = _ask(LETTERS[: len(question.choices)])
        if chosen is None:
            say()
            break
        reply = reply_to(question, chosen)
        answered, right = answered + 1, right + reply.is_right
        say(reply.verdict, colour="green" if reply.is_right else "red")
        for paragraph in reply.explanation:
            say(paragraph)
        say()
    stopped = f"Stopped after {answered} of {len(questions)} questions"
    say(f"{right} of {answered} right." if answered == len(questions) else f"{stopped}, with {right} right.")


def _ask(letters: str) -> int | None:
    """The number of the choice, from 1, or None to stop."""
    numbers = {name: number for number, letter in enumerate(letters, 1) for name in (str(number), letter)}
    while True:
        click.echo(f"Your answer (a-{letters[-1]}): ", nl=False)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line or not (sys.stdin.isatty() and sys.stdout.isatty()):
            say(line.strip())  # a terminal would have echoed it
        typed = line.lower().strip("\ufeff \t\r\n().")
        if not line or typed in ("q", "quit"):
            return None
        if typed in numbers:
            return numbers[typed]
        say(f"Type a letter from a to {letters[-1]}, a number from 1 to {len(letters)}, or q to stop.")
