from hypothesis import given
from junitparser import Error, Failure, JUnitXml
from msgspec.structs import replace

from grader.report import junit
from tests.ci.hostile import failed_result, hostile_text, quick


def test_each_check_is_a_case_and_the_score_a_property():
    [suite] = JUnitXml.fromstring(junit.report([failed_result("It raised.")]))
    failed, passed = suite
    assert (suite.name, suite.tests, suite.failures, suite.errors) == ("ex3", 2, 1, 0)
    assert {each.name: each.value for each in suite.properties()} == {"score": "0", "max_score": "4"}
    assert (failed.classname, failed.result[0].message) == ("ex3", "It raised.")
    assert "Hint: Look again." in failed.result[0].text
    assert passed.is_passed


def test_checks_that_share_a_title_keep_distinct_names():
    result = failed_result("")
    result = replace(result, checks=[replace(check, title="Same") for check in result.checks])
    [suite] = JUnitXml.fromstring(junit.report([result]))
    assert len({case.name for case in suite}) == 2


@quick
@given(hostile_text)
def test_the_xml_is_valid_whatever_the_student_printed(text):
    [suite] = JUnitXml.fromstring(junit.report([failed_result(text)]))
    assert [[type(result) for result in case.result] for case in suite] == [[Failure], []]


@quick
@given(hostile_text)
def test_a_grader_failure_is_an_error_without_a_score(text):
    [suite] = JUnitXml.fromstring(junit.failure_report(text))
    assert [[type(result) for result in case.result] for case in suite] == [[Error]]
    assert list(suite.properties()) == []


def test_a_flood_of_output_stays_small():
    assert len(junit.report([failed_result("x" * 300 + "\n" * 2), failed_result("flood\n" * 2000)])) < 50_000
