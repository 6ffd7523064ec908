from hypothesis import given
from markdown_it import MarkdownIt
from msgspec.structs import replace

from grader.report import markdown
from tests.ci.hostile import failed_result, hostile_text, quick
from tests.report.test_terminal import many_checks

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def outside_code(text):
    return [(token.type, "" if token.type == "fence" else token.content) for token in PARSER.parse(text)]


def test_a_summary_has_scores_findings_and_timelines():
    page = PARSER.render(markdown.summary("0/4 points.", [failed_result("It raised.")]))
    for part in ("<h3>ex3 Cores: 0/4</h3>", "<td>It is fast (aim)</td>", "It raised.", "Hint: Look again.", "job 1 ##"):
        assert part in page


@quick
@given(hostile_text)
def test_student_text_changes_nothing_outside_code_blocks(text):
    assert outside_code(markdown.summary("", [failed_result(text)])) == outside_code(
        markdown.summary("", [failed_result("plain")])
    )
    assert outside_code(markdown.failure_summary(text)) == outside_code(markdown.failure_summary("plain"))


def test_an_authors_title_is_shown_as_written():
    result = failed_result("")
    result = replace(result, checks=[replace(result.checks[1], title="__init__ | <b>")])
    assert "<td>__init__ | &lt;b&gt;</td>" in PARSER.render(markdown.summary("", [result]))


def test_a_huge_summary_is_cut_between_blocks_and_keeps_every_score():
    text = markdown.summary("", [failed_result("😀" * 3000)] * 60)
    assert 800_000 < len(text.encode()) <= markdown.MAX_BYTES < 2**20
    assert text.count("- ex3 Cores: 0/4") == 60
    assert outside_code(text)[-2][1].startswith("The rest is left out")


def test_of_many_checks_only_the_first_failures_are_in_sight():
    in_sight, rest = markdown.summary("", [many_checks({*range(50), *range(193, 200)})]).split("<details>")
    assert in_sight.count("| Case ") == 8 and "143 checks passed: 71.5/71.5 points" in in_sight
    assert rest.count("| Case ") == 200 and rest.count("Hint: ") == 5 and "3 more mistakes" in rest
