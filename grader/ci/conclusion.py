"""The verdict on a checkout, which `grade ci --json` prints."""

from typing import Literal

from msgspec import Struct

from grader.points import Points, sum_points
from grader.result import Result


class Conclusion(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    status: Literal["passed", "failed", "unchanged", "needs-review"]
    score: Points | None  # None while a result is not final
    max_score: Points
    below_bar: list[str]  # exercise ids
    needs_review: list[str]  # ids of the exercises that were timed on the real clock
    merge_base: str | None
    headline: str
    results: list[Result]


def conclusion_of(results: list[Result], bar_percent: float, merge_base: str | None, when_empty: str) -> Conclusion:
    """Each exercise must reach the bar by itself, so that a good answer cannot cover for a deleted one."""
    final = [result for result in results if result.clock != "real"]
    review = [result.exercise for result in results if result.clock == "real"]
    below = [result.exercise for result in final if result.score * 100 < bar_percent * result.max_score]
    score = sum_points(result.score for result in results)
    max_score = sum_points(result.max_score for result in results)
    bar = "full marks" if bar_percent == 100 else f"{bar_percent:g}%"
    verdict = f"Short of {bar}: {', '.join(below)}." if below else f"Every graded exercise has reached {bar}."
    headline = f"{score}/{max_score} points. {verdict}" if results else when_empty
    if review:
        headline = (
            f"There is no final score, which is not a zero. {', '.join(review)} had to be timed on the real clock, "
            "where machine load counts and some rules cannot be checked. The report's notes say why. "
            f"Remove that cause, or ask staff to review the answer.{f' {verdict}' if below else ''}"
        )
    return Conclusion(
        status="failed" if below else "needs-review" if review else "passed" if results else "unchanged",
        score=None if review else score,
        max_score=max_score,
        below_bar=below,
        needs_review=review,
        merge_base=merge_base,
        headline=headline,
        results=results,
    )
