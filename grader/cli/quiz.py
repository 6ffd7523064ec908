"""`grade quiz`"""

import io
import sys
from pathlib import Path

import click

from grader.cli.options import course_option, exercise_argument, say

LETTERS = "abcdefghi"


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str, course_folder: Path | None) -> None:
    """Check your understanding with a few questions.

    Answer with a letter or a number, or q to stop. Answers may be piped in, one a line. It earns no points.
    """
    from grader.cli.student import course_for

    questions = course_for(course_folder).exercise(exercise_id).manifest.quiz
    if not questions:
        say(f"{exercise_id} has no quiz. `grade show {exercise_id}` shows its lesson.")
        return
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    right = answered = 0
    for question in questions:
        say(question.question, f"{answered + 1}/{len(questions)} ", bold=True)
        for letter, choice in zip(LETTERS, question.choices, strict=False):
            say(choice, f"  {letter}) ")
        chosen = _ask(len(question.choices))
        if chosen is None:
            say()
            break
        answered += 1
        if chosen == question.answer:
            right += 1
            say("Right.", colour="green")
        else:
            say(
                f"Not quite. It is {LETTERS[question.answer - 1]}) {question.choices[question.answer - 1]}",
                colour="red",
            )
        say(question.why)
        say()
    stopped = f"Stopped after {answered} of {len(questions)} questions"
    say(f"{right} of {answered} right." if answered == len(questions) else f"{stopped}, with {right} right.")


def _ask(choices: int) -> int | None:
    """The number of the choice, from 1, or None to stop."""
    numbers = {name: number for number in range(1, choices + 1) for name in (str(number), LETTERS[number - 1])}
    while True:
        click.echo(f"Your answer (a-{LETTERS[choices - 1]}): ", nl=False)
        line = sys.stdin.readline() if sys.stdin else ""
        if not line or not (sys.stdin.isatty() and sys.stdout.isatty()):
            say(line.strip())  # a terminal would have echoed it
        typed = line.lower().strip("\ufeff \t\r\n().")
        if not line or typed in ("q", "quit"):
            return None
        if typed in numbers:
            return numbers[typed]
        say(f"Type a letter from a to {LETTERS[choices - 1]}, a number from 1 to {choices}, or q to stop.")
