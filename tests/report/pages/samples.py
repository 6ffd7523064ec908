"""Made-up results and students, and a reader for the pages drawn from them."""

from html.parser import HTMLParser

from grader.kinds import Kind
from grader.report.pages.feedback import Comment, Section, feedback_page
from grader.report.pages.overview import Copies, ExerciseColumn, Mark, StudentRow, overview_page
from grader.result import CheckResult, Finding, Measurement, Result, Row, SourceLine, Span, Story, StoryStep, Timeline
from grader.submission.files import Submission

EXERCISE = ExerciseColumn("ex1", "Fetching", 10, {"order": "In order", "overlap": "Fetches overlap"})


def finding(line=2, kind=Kind.SEQUENTIAL, file="answer.py", message="They ran one by one.", **more):
    more = {"hint": "Start, then `await`.", "stack": [SourceLine(file, line, "wait()")]} | more
    return Finding(kind, message, file=file, line=line, **more)


def check(*findings, title="Fetches overlap", **more):
    return CheckResult("overlap", title, not findings, 0 if findings else 5, 5, True, list(findings), **more)


def section(*checks, source=b"start()\nwait()\n", helpers=None):
    score = sum(each.points for each in checks)
    result = Result(
        exercise="ex1", title="Fetching", file="answer.py", score=score, max_score=10, sandbox="local",
        clock="simulated", checks=list(checks),
    )  # fmt: skip
    return Section("ex1", "Fetching", 10, score, result, Submission("answer.py", source, helpers or {}))


def student(name, total=10, status="graded", passed=("order", "overlap"), mistakes=(), note="", page="feedback.html"):
    mark = Mark(total, None if passed is None else list(passed), list(mistakes))
    return StudentRow(f"id-{name}", f"Student {name}", status, note, "", None, total, {"ex1": mark}, page)


def feedback_saying(text):
    """A feedback page with this text in every place that takes text."""
    place = SourceLine(text, 1, text)
    timeline = Timeline(2, [Row(text, [Span(0, 2, "done", text, place)])], [(text, 1)])
    story = Story([text], [StoryStep(0, place, "write", text, text, text, [text])])
    failed = check(
        finding(1, file=text, message=text, hint=text, stack=[place], other_threads=[place], story=story),
        title=text,
        measurements=[Measurement(text, 2, "<", 1, "", False)],
        timeline=timeline,
        output=f"x{text}",
    )
    result = Result(
        exercise=text, title=text, file=text, score=0, max_score=5, sandbox="local", clock="real", checks=[failed],
        notes=[text],
    )  # fmt: skip
    submission = Submission(text, f"x{text}".encode(errors="surrogatepass"))
    comments = [Comment(text, -1, None, text, text, 1)]
    return feedback_page(
        text, [Section(text, text, 5, 1, result, submission, text, comments, 2, 1, 1)] * 2, comments, text
    )


def overview_saying(text):
    row = StudentRow(
        text, text, "needs-review", text, text, True, 1, {text: Mark(1, [text], [Kind.RAISED])}, text, text, 1, 1
    )
    return overview_page(
        [ExerciseColumn(text, text, 5, {text: text})], [row], [text], [Copies(text, [[text]] * 13, 20, 5, text, True)]
    )


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    @property
    def text(self):
        parts = (child if isinstance(child, str) else f" {child.text} " for child in self.children)
        return " ".join("".join(parts).split())

    def descendants(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.descendants()

    def all(self, name):
        """The elements below with this tag, class or id."""
        return [
            each
            for each in self.descendants()
            if name in (each.tag, each.attributes.get("id"), *each.attributes.get("class", "").split())
        ]

    def one(self, name):
        (found,) = self.all(name)
        return found

    def texts(self, name):
        return [each.text for each in self.all(name)]


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, {name: value or "" for name, value in attrs})
        self.open[-1].children.append(element)
        if tag not in ("meta", "input"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parsed(page):
    reader = _Reader()
    reader.feed(page)
    return reader.open[0].one("html")
