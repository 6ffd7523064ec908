"""What `grade verify` asks of results. Each rule gives what is wrong and what to do, or nothing."""

from collections.abc import Iterator, Sequence

import yaml

from grader.authoring.solutions import Expectation
from grader.course.manifest import Check
from grader.kinds import Kind
from grader.report.text import distinct_failures, measured
from grader.result import Finding, Result

MARGIN = 0.02  # of a time bound, which a reference must leave unused
_NEVER_RAN = (Kind.MISSING, Kind.SYNTAX_ERROR, Kind.FORBIDDEN_IMPORT)


def manifest_repeats_no_key(source: bytes) -> Iterator[str]:
    """YAML's reader keeps only the last, so checks or limits could vanish unnoticed."""
    nodes = [yaml.compose(source, yaml.CSafeLoader)]
    for node in nodes:
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            nodes += [value for _, value in node.value]
            names = [key.value for key, _ in node.value]
            for key in (key for at, (key, _) in enumerate(node.value) if key.value in names[:at]):
                yield f"Line {key.start_mark.line + 1} gives `{key.value}` again, which hides the first. Merge the two."


def stub_scores_nothing(result: Result) -> Iterator[str]:
    """Without aims, it only has to fall short."""
    if not any(check.aim for check in result.checks):
        yield from ["The stub passes every check. Make the checks stricter, or the stub worse."] * result.full_marks
    elif result.score:
        aims = ", ".join(check.id for check in result.checks if check.aim and check.passed)
        yield (
            f"The stub scores {result.score}/{result.max_score}, since it passes the aim {aims}. "
            "Make that check stricter, or the stub worse."
        )


def reference_gets_full_marks(results: Sequence[Result]) -> Iterator[str]:
    """`results` has one for each seed."""
    if short := [result for result in results if not result.full_marks]:
        check, finding = distinct_failures(short[0])[0]
        yield (
            f"This reference scores {short[0].score}/{short[0].max_score} and falls short on {len(short)} of "
            f"{len(results)} seeds. It fails {check.id} with {_named(finding, short[0])}: {finding.message} "
            "Fix the reference, or the check."
        )


def reference_has_a_margin(results: Sequence[Result]) -> Iterator[str]:
    """Counts are exact, so only times need one."""
    close = {
        check.id: each
        for result in results
        for check in result.checks
        for each in check.measurements
        if each.passed and each.unit == "s" and each.relation != "=="
        if round(abs(each.value - each.bound), 6) < round(MARGIN * abs(each.bound), 6)
    }
    for id, each in close.items():
        yield (
            f"This reference passes {id} by less than {MARGIN:.0%}: {measured(each)}. "
            "Loosen the bound, so that other right answers pass too."
        )


def reference_passes_the_edition(result: Result) -> Iterator[str]:
    for check, finding in distinct_failures(result)[:1]:
        yield (
            f"In the students' edition it fails {check.id}: {finding.message} "
            "List every file that this check needs in `provides`."
        )


def wrong_answer_gets_its_finding(result: Result, expected: Expectation) -> Iterator[str]:
    findings = [finding for _, finding in distinct_failures(result)]
    wanted = _named(expected, result)
    if not findings:
        yield f"This known-wrong answer gets full marks, and not {wanted}. Add a check that catches it."
    elif not any(
        finding.kind == expected.kind
        and (expected.line is None or (finding.file, finding.line) == (expected.file, expected.line))
        for finding in findings
    ):
        found = ", ".join(_named(finding, result) for finding in findings)
        yield (
            f"It must get {wanted}, but gets {found}: {findings[0].message} "
            "Fix its `# expect:` or `# here`, or name the cause in the check's assertion."
        )


def every_check_catches_something(checks: Sequence[Check], wrong: Sequence[Result]) -> Iterator[str]:
    """An answer that cannot even be called fails any check, so it shows nothing about one.

    An exercise without aims is one that has only been started, and needs no known-wrong answers.
    """
    failed = {
        check.id
        for result in wrong
        for check in result.checks
        if any(finding.kind not in _NEVER_RAN for finding in check.findings)
    }
    for check in checks:
        if check.id not in failed and any(each.aim for each in checks):
            yield f"No known-wrong answer that runs fails the check {check.id}. Add a wrong-NAME.py that does."


def _named(finding: Finding | Expectation, result: Result) -> str:
    file = "" if finding.file == result.file else f" of {finding.file}"
    return finding.kind + (f" at line {finding.line}{file}" if finding.line else "")
