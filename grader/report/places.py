"""The lines of a student's code that are quoted with a finding."""

from grader.report.story import sources_of
from grader.report.text import one_line
from grader.result import Finding, SourceLine
from grader.wording import count


def quoted_lines(finding: Finding, max_lines: int) -> list[tuple[str, str]]:
    """Each is a place and its code, or a remark on those that are left out, which has no code."""
    if finding.story:
        return [_quoted(source) for source in sources_of(finding.story)]
    outer, others = finding.stack[:-max_lines], finding.other_threads[max_lines:]
    return [
        *[(f"({count(len(outer), 'earlier call')})", "")] * bool(outer),
        *map(_quoted, finding.stack[-max_lines:]),
        *(_quoted(source, "meanwhile ") for source in finding.other_threads[:max_lines]),
        *[(f"({count(len(others), 'more thread')})", "")] * bool(others),
    ]


def _quoted(source: SourceLine, prefix: str = "") -> tuple[str, str]:
    return f"{prefix}{one_line(source.file)}:{source.line}", one_line(source.code)
