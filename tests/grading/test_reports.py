"""Whatever the submission's process says, the host makes a finding of it that every report can show."""

import io
import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from grader.course.course import Course
from grader.course.manifest import SearchBudget
from grader.grading.diagnosis.diagnose import diagnose
from grader.grading.execution import Execution, Recording, Staged
from grader.grading.hosting.clients import Clients
from grader.grading.hosting.host import Host
from grader.grading.hosting.loop import Loop
from grader.grading.hosting.services import Services
from grader.grading.measure import Topic
from grader.grading.reports import Reports
from grader.grading.run import Evidence
from grader.grading.runaways import Runaways
from grader.grading.search.search import Attempt, Search
from grader.inside.protocol import reports
from grader.inside.protocol.encoding import to_text
from grader.inside.protocol.host import Attempt as Try
from grader.inside.protocol.host import StampedReport, Task, Trace, Work
from grader.inside.protocol.process import Plan, Schedule
from grader.report import junit, markdown
from grader.report.pages.feedback import Section, feedback_page
from grader.report.terminal import print_report
from grader.result import CheckResult, Result
from grader.submission.files import Submission
from tests.calling import seeded

MANIFEST, ANSWER = Course().exercise("ex3").manifest, Submission("a.py", b"one\ntwo\n")
words = st.sampled_from(
    ["cruncher.py", "SystemExit", "ForbiddenImport", "Future", "secret", "\0", "\x1b[2J", "\ud800", "{0}", ""]
)
small = st.integers(-1, 3) | st.integers(-(2**61), 2**61)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["dict", "object", "set", "new", "int", "bytes"]), inner, max_size=1)
    ),
    max_leaves=6,
)
places = st.builds(reports.Place, st.just("cruncher.py") | words, small, words, words)
stacks = st.lists(places, max_size=2)
errors = st.builds(reports.Error, st.lists(words, max_size=2), words, stacks, st.booleans(), st.integers(0, 1))
details = st.builds(
    reports.Detail, words, st.none() | places, st.sampled_from(["read", "write", "acquire", "call"]), words, words
)
accesses = st.lists(st.integers(8, 15) | st.sampled_from([8, 9]) | small, max_size=2)
steps = st.lists(
    st.builds(reports.Step, st.sampled_from("01"), small, accesses, st.lists(small, max_size=1), st.none() | details),
    max_size=6,
)
held = st.lists(st.builds(reports.HeldLock, st.integers(0, 2), places), max_size=2)
threads = st.builds(reports.ThreadState, words, stacks, st.none() | st.integers(0, 2), held, st.booleans())
told = st.one_of(
    st.builds(reports.Segment, st.just(0), st.just(0), steps, steps),
    st.builds(reports.Snapshot, st.lists(threads, max_size=3)),
    st.builds(
        reports.Notice, st.sampled_from(["never-awaited", "unpicklable", "raised"]), words, stacks, st.none() | errors
    ),
    st.builds(reports.Waiting, stacks, st.booleans()),
    st.builds(reports.Launched, small, stacks),
    st.builds(reports.Counts, small, small, small, small),
).map(to_text)
outcomes = st.builds(
    reports.Outcome, st.sampled_from(["returned", "raised", "missing"]), values, st.none() | errors
).map(to_text)
rubbish = values.map(json.dumps) | st.text(max_size=3)


@seeded(250)
@given(
    outcomes | rubbish,
    st.lists(told | told | rubbish, max_size=4),
    st.sampled_from(["finished", "deadlock"]),
    st.sampled_from(Topic),
    st.booleans(),
)
def test_any_words_give_a_finding_within_the_students_file(outcome, said, ending, topic, answered):
    work = [Work("job", 1, 0, 5, "answers") if answered else Work("job", 1, 0)]
    trace = Trace(ending, "", 0, 9, outcome, work, reports=[StampedReport(0, 0, text) for text in said])
    attempt = Attempt(Schedule([Plan(0, 0, ["0"])]), 1, "1") if answered else Attempt(Schedule())
    recording = Recording(attempt, Runaways(MANIFEST.limits).limits, trace, Reports(trace.reports), [], True)
    search = Search(SearchBudget())
    search.add(search.next_attempt(), trace, recording.reports)
    search.next_attempt()
    host = Host(loop := Loop(), Services(loop, [], [], [], "call"), Clients(loop, [], 0))
    execution = Execution(
        recording, {"job": Staged(Task("job", [Try(5, "answers")], ""), "secret", "job")}, host, lambda _: ""
    )
    evidence = Evidence()
    evidence.execution, evidence.topic, evidence.compared = execution, topic, (execution.value, ["secret", "another"])
    finding, timeline = diagnose(evidence, AssertionError(), MANIFEST, ANSWER)
    assert finding.message and finding.hint and finding.line in (None, 1, 2)
    assert answered or execution.value not in ("secret", ["secret"])

    check = CheckResult("one", "One", False, 0, 1, True, [finding], timeline=timeline)
    result = Result(
        exercise="ex3",
        title="Title",
        file="a.py",
        score=0,
        max_score=1,
        sandbox="local",
        clock="simulated",
        checks=[check],
    )
    print_report(result, Console(file=(terminal := io.StringIO())))
    assert "Hint:" in terminal.getvalue() and "\x1b" not in terminal.getvalue() + markdown.summary("", [result])
    assert b"<failure" in junit.report([result])
    assert "Title" in feedback_page("", [Section("ex3", "Title", 1, 0, result, ANSWER)])
    assert msgspec.json.decode(msgspec.json.encode(result), type=Result) == result
