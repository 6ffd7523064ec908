"""The verdict on a checkout, which `grade ci --json` prints."""

from typing import Literal

from msgspec import Struct

from grader.result import Result


class Conclusion(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    status: Literal["passed", "failed", "unchanged"]
    score: int
    max_score: int
    below_bar: list[str]  # exercise ids
    merge_base: str | None
    headline: str
    results: list[Result]


def conclusion_of(results: list[Result], bar_percent: float, merge_base: str | None, when_empty: str) -> Conclusion:
    """Each exercise must reach the bar by itself, so that a good answer cannot cover for a deleted one."""
    below = [result.exercise for result in results if result.score * 100 < bar_percent * result.max_score]
    score, max_score = sum(result.score for result in results), sum(result.max_score for result in results)
    bar = "full marks" if bar_percent == 100 else f"{bar_percent:g}%"
    verdict = f"Short of {bar}: {', '.join(below)}." if below else f"Every graded exercise has reached {bar}."
    return Conclusion(
        status="failed" if below else "passed" if results else "unchanged",
        score=score,
        max_score=max_score,
        below_bar=below,
        merge_base=merge_base,
        headline=f"{score}/{max_score} points. {verdict}" if results else when_empty,
        results=results,
    )
