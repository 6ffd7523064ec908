"""Results in the form of Gradescope's results.json."""

from collections.abc import Sequence

from grader.report.plain import explanation
from grader.report.text import measured_in, one_line, title_of, why_no_points
from grader.result import CheckResult, Result


def results_json(results: Sequence[Result], notes: Sequence[str]) -> dict[str, object]:
    lines = list(notes)
    for result in results:
        lines.append(f"{result.exercise} {result.title}: {result.score}/{result.max_score} ({result.clock} clock)")
        lines += result.notes
    return {
        "score": sum(result.score for result in results),
        "output": "\n".join(map(one_line, lines)),
        # The default for `output` renders HTML, and a student's file names appear in it.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [_test(result, check) for result in results for check in result.checks],
    }


def _test(result: Result, check: CheckResult) -> dict[str, object]:
    explanations = (explanation(check, finding) for finding in check.findings)
    paragraphs = [measured_in(check), *explanations, why_no_points(check)]
    return {
        "name": f"{result.exercise}: {title_of(check)}",
        "score": check.points,
        "max_score": check.max_points,
        "status": "passed" if check.passed else "failed",
        "output": "\n\n".join(filter(None, paragraphs)),
    }
