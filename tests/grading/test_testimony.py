"""Whatever the submission's process says, the host makes a finding of it, and never an error."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.course import Course
from grader.grading.diagnosis.diagnose import diagnose
from grader.grading.measure import Topic
from grader.grading.run import Evidence, Run
from grader.grading.timeline import timeline_of
from grader.sandbox.trace import Task, Trace, Try, Work
from grader.submission.files import Submission

MANIFEST = Course().exercise("ex3").manifest
words = st.text(max_size=5) | st.sampled_from(
    ["cruncher.py", "SystemExit", "ForbiddenImport", "Future", "secret", "\0"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["dict", "object", "a"]), inner),
)
stacks = st.lists(st.fixed_dictionaries({"file": words, "line": st.integers(), "function": words}), max_size=2)
errors = st.fixed_dictionaries(
    {"types": st.lists(words, max_size=2), "message": words, "stack": stacks, "in_source": st.booleans()}
)
outcomes = st.fixed_dictionaries({}, optional={"value": values, "error": errors, "missing": words})
notices = st.fixed_dictionaries(
    {"kind": st.sampled_from(["never-awaited", "unpicklable", "raised"]), "subject": words},
    optional={"stack": stacks, "error": errors},
)


def said(shape):
    return (shape | values).map(json.dumps) | st.text()


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(said(outcomes), st.lists(said(notices), max_size=2), said(stacks), st.sampled_from(Topic), st.booleans())
def test_any_words_give_a_finding_within_the_students_file(outcome, notices, stack, topic, answered):
    work = [Work("job", 7, 0, 5, "answers") if answered else Work("job", 7, 0, None)]
    trace = Trace(1, "finished", "", 0, 9, work, stacks=[stack], waits=[(0, 0)], outcome=outcome, notices=notices)
    evidence = Evidence()
    run = Run(trace, MANIFEST.limits, {"job": Task("job", [Try(5, "answers")], "secret", "job")}, evidence)
    evidence.topic, evidence.compared = topic, (run.value, ["secret", "another"])
    finding = diagnose(evidence, "", MANIFEST, Submission("a.py", b"one\ntwo\n"))
    assert finding.message and finding.hint and finding.line in (None, 1, 2)
    assert answered or run.value not in ("secret", ["secret"])
    assert timeline_of(run, []).rows
