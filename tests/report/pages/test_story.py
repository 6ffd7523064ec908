from hypothesis import given, settings
from hypothesis import strategies as st

from grader.report.pages.feedback import feedback_page
from grader.report.pages.playback import frames
from grader.report.pages.plot import plot
from grader.result import Row, SourceLine, Span, Story, StoryStep, Timeline
from tests.report.pages.samples import check, finding, parsed, section

READ, WRITE = SourceLine("answer.py", 1, "old = self.n"), SourceLine("answer.py", 2, "self.n = old + 1")
RACE = Story(
    ["add()", "add()"],
    [
        StoryStep(0, READ, "read", "self.n", "0"),
        StoryStep(1, WRITE, "write", "self.n", "1", holds=["lock 1"]),
        StoryStep(0, WRITE, "write", "self.n", "2", "its read is out of date", ["lock 1"]),
    ],
)
DEADLOCK = Story(
    ["left()", "right()"],
    [
        StoryStep(0, READ, "acquire", "lock 1"),
        StoryStep(1, READ, "acquire", "lock 2"),
        StoryStep(0, READ, "wait", "lock 2"),
    ],
)


def holders(story):
    return [[list(thread.holds) for thread in frame.threads] for frame in frames(story)]


def test_each_frame_of_a_race_has_the_values_the_lines_and_one_holder_for_a_lock():
    assert [frame.values for frame in frames(RACE)] == [{"self.n": value} for value in "012"]
    assert [thread.last_step.source for thread in frames(RACE)[1].threads] == [READ, WRITE]
    assert [frame.threads[0].earlier_read for frame in frames(RACE)] == [None, None, RACE.steps[0]]
    assert holders(RACE) == [[[], []], [[], ["lock 1"]], [["lock 1"], []]]


def test_a_thread_keeps_its_lock_while_it_waits_for_another():
    assert holders(DEADLOCK) == [[["lock 1"], []], [["lock 1"], ["lock 2"]], [["lock 1"], ["lock 2"]]]


def test_a_call_that_changes_a_service_outdates_its_earlier_answers():
    story = Story(["a"], [StoryStep(0, None, "call", "read('a')", "5"), StoryStep(0, None, "call", "write('a', 6)")])
    assert [frame.values for frame in frames(story)] == [{"read('a')": "5"}, {"write('a', 6)": ""}]


def test_the_report_has_a_column_for_each_thread_and_names_a_line_once():
    table = parsed(feedback_page("", [section(check(finding(story=DEADLOCK)))])).one("story")
    assert [row.texts("th") + row.texts("td") for row in table.all("tr")] == [
        ["Step", "A left()", "B right()"],
        ["1", "A 1 old = self.n takes lock 1", ""],
        ["2", "", "B 1 old = self.n takes lock 2"],
        ["3", "A waits for lock 2 holds lock 1", ""],
    ]


def test_a_bar_says_what_it_is_and_which_line_started_it():
    timeline = Timeline(2, [Row("thread 1", [Span(0.5, 2, "failed", "read('a')", READ)])])
    assert plot(timeline).bars[0].description == "thread 1, read('a'): 0.5 to 2 s, work that failed, from answer.py:1"


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(st.floats(0, 600), st.sampled_from([1, 2, 8, 64]))
def test_at_any_zoom_a_frame_holds_a_few_ticks_that_all_differ(seconds, zoom):
    texts = [text for _, text in plot(Timeline(seconds, []), zoom).ticks]
    assert len(set(texts)) == len(texts)
    assert 2 * zoom <= len(texts) <= 5 * zoom + 1
