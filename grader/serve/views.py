"""The page and its parts, as HTML. Each part is named by the id of the element that it fills."""

from markupsafe import Markup

from grader.course.exercise import Exercise
from grader.kinds import heading_of
from grader.report.pages.listing import markers_in
from grader.report.pages.plot import extent, plot
from grader.report.pages.rendering import templates
from grader.report.text import distinct_failures, harmless, measured_in, one_line
from grader.result import CheckResult
from grader.serve.history import History
from grader.serve.jobs import NotGraded
from grader.serve.site import Site
from grader.student.hints import hints_for
from grader.student.lesson import lesson_of, lesson_parser
from grader.student.overview import Summary, next_to_do, summarise, total
from grader.student.quiz import LETTERS, reply_to
from grader.submission.progress import Status, read_progress

MAX_ZOOM = 64


def _from_markdown(text: str) -> Markup:
    """HTML in the text stays text."""
    return Markup(lesson_parser().render(harmless(text)))


_TEMPLATES = templates(__package__)
_TEMPLATES.globals |= {"heading_of": heading_of, "measured_in": measured_in, "Status": Status}
_TEMPLATES.filters["markdown"] = _from_markdown


def page(site: Site, token: str) -> str:
    rows = _summaries(site)
    first = site.first_exercise or (next_to_do(rows) or rows[0]).exercise.id
    return _render("page", token=token, site=site, first=first, ids=[row.exercise.id for row in rows])


def lesson(exercise: Exercise) -> dict[str, object]:
    parts = {
        "lesson": str(_from_markdown(lesson_of(exercise))),
        "quiz": _render("quiz", quiz=exercise.manifest.quiz, letters=LETTERS, reply_to=reply_to),
    }
    return {"parts": parts, "title": f"{exercise.id}: {exercise.manifest.title}"}


def progress(site: Site, exercise: Exercise) -> dict[str, object]:
    rows = _summaries(site)
    own = next(row for row in rows if row.exercise.id == exercise.id)
    parts = {
        "exercises": _render("exercises", rows=rows, own=own, total=total(rows)),
        "hints": _render("hints", own=own, hints=hints_for(exercise, own.progress)),
    }
    return {"parts": parts}


def result(site: Site, exercise: Exercise, check_id: str | None) -> dict[str, object]:
    history = site.histories[exercise.id]
    graded = history.graded
    chosen = history.checks.get(check_id or "") or _first_to_show(history)
    is_partial = len(history.checks) < len(exercise.manifest.checks)
    is_done = graded and graded.result.full_marks and not is_partial
    values = {
        "exercise": exercise,
        "result": graded.result if graded else None,
        "failure": history.outcome.reason if isinstance(history.outcome, NotGraded) else "",
        "is_partial": is_partial,
        "last": read_progress(site.workspace, exercise, site.announce).last,
        "is_done": is_done,
        "cut_short": graded.cut_short if graded else [],
        "checks": history.checks,
        "chosen": chosen,
        "timelines": Markup(timelines(history, chosen.id, 1)) if chosen else "",
        "following": next_to_do(row for row in _summaries(site) if row.exercise.id != exercise.id) if is_done else None,
    }
    return {
        "parts": {name: _render(name, **values) for name in ("verdict", "onward", "checks", "details")},
        "serial": history.serial,
        "check": chosen.id if chosen else None,
        "blamed": next((each.stack[-1] for each in (chosen.findings if chosen else []) if each.stack), None),
        "sources": graded.sources if graded else {},
        "marks": _marks(history),
    }


def timelines(history: History, check_id: str | None, zoom: int) -> str:
    """A check's timeline, after the earlier one if there is one. Both are drawn to one scale."""
    if not (check := history.checks.get(check_id or "")) or not check.timeline:
        return ""
    both = [*filter(None, [history.earlier_timelines.get(check.id)]), check.timeline]
    plots = [plot(timeline, zoom, max(map(extent, both))) for timeline in both]
    return _render("timelines", plots=plots, zoom=zoom, max_zoom=MAX_ZOOM)


def _summaries(site: Site) -> list[Summary]:
    return list(summarise(site.workspace, site.course().exercises(), site.announce))


def _render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(values)


def _first_to_show(history: History) -> CheckResult | None:
    """The most basic mistake, or else the aim whose timeline shows what has improved."""
    if not history.graded:
        return None
    result = history.graded.result
    if failures := distinct_failures(result):
        return failures[0][0]
    return min(result.checks, key=lambda check: (not check.aim, check.id not in history.earlier_timelines))


def _marks(history: History) -> list[dict[str, object]]:
    findings = [finding for _, finding in distinct_failures(history.graded.result)] if history.graded else []
    marks: list[dict[str, object]] = []
    for file, lines in markers_in(findings).items():
        for line, markers in lines.items():
            # One for each line, so that labels do not crowd out the code.
            marker = min(markers, key=lambda each: each.role != "blamed")
            message = one_line(findings[marker.mistake - 1].message).replace("`", "")
            is_blamed = marker.role == "blamed"
            label = message if is_blamed else marker.text
            marks.append({"file": file, "line": line, "blamed": is_blamed, "label": label, "title": message})
    return marks
