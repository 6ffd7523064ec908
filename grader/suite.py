"""All that a suite may import from the grader. docs/suites.md describes it."""

from grader.grading.hosting.clients import Client, Response
from grader.grading.hosting.services import SubmissionError
from grader.grading.log import LoggedCall, seconds_after_first
from grader.grading.scenario import greedy_seconds
from grader.grading.thread_safety import BLOCKED, Outcomes, Raised, WouldBlock

__all__ = [
    "BLOCKED",
    "Client",
    "LoggedCall",
    "Outcomes",
    "Raised",
    "Response",
    "SubmissionError",
    "WouldBlock",
    "greedy_seconds",
    "seconds_after_first",
]
