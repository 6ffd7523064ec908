"""What a quiz says to a choice."""

from typing import NamedTuple

from grader.course.manifest import Question

LETTERS = "abcdefghi"


class Reply(NamedTuple):
    is_right: bool
    verdict: str
    explanation: list[str]  # paragraphs


def reply_to(question: Question, choice: int) -> Reply:
    """Choices count from 1."""
    if choice == question.answer:
        return Reply(True, "Right.", [question.why])
    answer = f"It is {LETTERS[question.answer - 1]}) {question.choices[question.answer - 1]}"
    return Reply(False, f"Not quite. {question.why_not.get(choice, '')}".strip(), [answer, question.why])
