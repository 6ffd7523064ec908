"""The addresses that the page uses. Each parses, calls and renders."""

import inspect
import mimetypes
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from grader.course.exercise import Exercise
from grader.errors import GradeError
from grader.serve import views
from grader.serve.answers import Conflict
from grader.serve.jobs import Job
from grader.serve.site import Site
from grader.student.grading import check_named
from grader.student.hints import reveal_hint
from grader.student.reset import reset
from grader.submission.progress import read_progress
from grader.submission.starters import hand_out


class _Text(Struct):
    name: str
    text: str
    base: str | None = None
    keep_old: bool = False


class _Choice(Struct):
    check: str | None = None
    zoom: Annotated[int, Meta(ge=1, le=views.MAX_ZOOM)] = 1


def _state(site: Site, exercise: Exercise, _: None) -> object:
    """What the page asks for every second."""
    return {
        "files": site.answers.files(exercise),
        "has_answer": site.answers.answer(exercise).exists(),
        "serial": site.histories[exercise.id].serial,
        "grading": site.runner.grading == exercise.id,
        "activity": site.runner.activity,
    }


def _open(site: Site, exercise: Exercise, _: None) -> object:
    with site.answers.lock():
        if not site.answers.answer(exercise).exists():
            hand_out(site.workspace.folder, [exercise], claim=False)
    return views.lesson(exercise)


def _progress(site: Site, exercise: Exercise, _: None) -> object:
    return views.progress(site, exercise)


def _result(site: Site, exercise: Exercise, choice: _Choice) -> object:
    return views.result(site, exercise, choice.check)


def _timelines(site: Site, exercise: Exercise, choice: _Choice) -> object:
    return {"parts": {"timelines": views.timelines(site.histories[exercise.id], choice.check, choice.zoom)}}


def _save(site: Site, exercise: Exercise, edit: _Text) -> object:
    return site.answers.save(exercise, edit.name, edit.text, edit.base, edit.keep_old)


def _create(site: Site, exercise: Exercise, edit: _Text) -> object:
    site.answers.create(exercise, edit.name)
    return {}


def _keep(site: Site, exercise: Exercise, edit: _Text) -> object:
    with site.answers.lock():
        return {"copy": site.answers.keep(exercise, edit.name, edit.text.encode())}


def _next_hint(site: Site, exercise: Exercise, _: None) -> object:
    progress = read_progress(site.workspace, exercise, site.announce)
    reveal_hint(site.workspace, exercise, progress, site.announce)
    return {}


def _reset(site: Site, exercise: Exercise, _: None) -> object:
    with site.answers.lock():
        copy = reset(site.workspace, exercise, site.announce)[1]
    site.histories[exercise.id].record(None)
    return {"copy": copy and copy.relative_to(site.workspace.folder).as_posix()}


async def _grade(site: Site, exercise: Exercise, choice: _Choice) -> object:
    if choice.check is not None:
        check_named(exercise, choice.check)
    if outcome := await site.runner.run(_job(site, exercise, check=choice.check)):
        site.histories[exercise.id].record(outcome)
    return {"cancelled": outcome is None}


async def _warm_up(site: Site, exercise: Exercise, _: None) -> object:
    await site.runner.run(_job(site, exercise, warm_up=True))  # if this fails, a grading will say why
    return {}


async def _cancel(site: Site, exercise: Exercise, _: None) -> object:
    if site.runner.grading == exercise.id:
        site.runner.cancel()
    return {}


def _job(site: Site, exercise: Exercise, check: str | None = None, warm_up: bool = False) -> Job:
    answer = site.answers.answer(exercise)
    return Job(str(site.course().folder), exercise.id, str(answer), site.sandbox, check, warm_up)


def application(site: Site, token: str) -> Starlette:
    def route(method: str, name: str, handler: Callable[..., Any], arguments: type | None = None) -> Route:
        async def endpoint(request: Request) -> Response:
            exercise = site.course().exercise(request.path_params["exercise"])
            given: object = None
            if arguments and method == "POST":
                given = msgspec.json.decode(await request.body(), type=arguments)
            elif arguments:
                given = msgspec.convert(dict(request.query_params), arguments, strict=False)
            if inspect.iscoroutinefunction(handler):
                return _json(await handler(site, exercise, given))
            return _json(await run_in_threadpool(handler, site, exercise, given))

        return Route(f"/exercises/{{exercise}}/{name}", endpoint, methods=[method])

    for suffix, kind in {".js": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, suffix)  # Windows' registry may say otherwise, and a browser then refuses the file
    behind_token = [
        route("GET", "state", _state),
        route("GET", "progress", _progress),
        route("GET", "result", _result, _Choice),
        route("GET", "timelines", _timelines, _Choice),
        route("POST", "open", _open),
        route("POST", "save", _save, _Text),
        route("POST", "create", _create, _Text),
        route("POST", "keep", _keep, _Text),
        route("POST", "hint", _next_hint),
        route("POST", "reset", _reset),
        route("POST", "grade", _grade, _Choice),
        route("POST", "warm-up", _warm_up),
        route("POST", "cancel", _cancel),
        Mount("/static", StaticFiles(packages=[("grader.serve", "static")])),
        Mount("/report", StaticFiles(packages=[("grader.report.pages", "templates")])),
        Mount("/ace", StaticFiles(directory=_ace_folder())),
    ]
    return Starlette(
        routes=[Route("/", lambda _: HTMLResponse(views.page(site, token))), Mount(f"/{token}", routes=behind_token)],
        exception_handlers=dict.fromkeys([Conflict, GradeError, OSError, UnicodeError, msgspec.DecodeError], _refusal),
    )


def _ace_folder() -> Path:
    """django-ace ships the editor's files. Importing it would load Django, so it is only looked up."""
    spec = find_spec("django_ace")
    if not spec or not spec.origin:
        raise ModuleNotFoundError(name="django_ace")
    return Path(spec.origin).parent / "static/django_ace/ace"


def _json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, Conflict):
        return _json(error.on_disk, 409)
    advice = ". Check the file's permissions and the free disk space." if isinstance(error, OSError) else ""
    return PlainTextResponse(f"{error}{advice}".encode(errors="replace"), 500 if advice else 400)
