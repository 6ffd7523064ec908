"""JUnit XML: a suite for each exercise and a case for each check."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.report.plain import LONGEST_TEXT, explanation
from grader.report.text import harmless, measured_in, one_line, shortened, why_no_points
from grader.result import Result


def report(results: Sequence[Result]) -> bytes:
    root = Element("testsuites", name="grade")
    for result in results:
        suite = SubElement(root, "testsuite", name=result.exercise)
        properties = SubElement(suite, "properties")
        later = [("points_after_hand_in", result.points_after_hand_in)] if result.points_after_hand_in else []
        for name, value in (("score", result.score), ("max_score", result.max_score), *later):
            SubElement(properties, "property", name=name, value=str(value))
        for check in result.checks:
            # GitLab keeps only the first case of a name, and two checks may share a title.
            name = one_line(f"{check.id}: {check.title}")
            case = SubElement(suite, "testcase", classname=result.exercise, name=name, file=one_line(result.file))
            for finding in check.findings:
                message = shortened(one_line(finding.message), LONGEST_TEXT)
                points = f"{check.points}/{check.max_points} points. {one_line(measured_in(check))}".strip()
                paragraphs = [explanation(check, finding), points]
                SubElement(case, "failure", type=finding.kind, message=message).text = "\n\n".join(paragraphs)
            if remark := why_no_points(check):
                SubElement(case, "system-out").text = remark
    return _document(root)


def failure_report(message: str) -> bytes:
    """An error, as opposed to a failure, and no score."""
    root = Element("testsuites", name="grade")
    case = SubElement(SubElement(root, "testsuite", name="grade"), "testcase", classname="grade", name="The grader ran")
    SubElement(case, "error", message="Not graded. There is no score, which is not a zero.").text = harmless(message)
    return _document(root)


def _document(root: Element) -> bytes:
    for group in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "testcase[failure]"), ("errors", "testcase[error]")):
            group.set(total, str(len(group.findall(f".//{tag}"))))
    indent(root)
    # These two are all that XML forbids and `harmless` lets through.
    text = tostring(root, encoding="unicode").replace("\ufffe", r"\ufffe").replace("\uffff", r"\uffff")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
