"""Running a hidden suite with pytest, on the host, untouched by any configuration but the course's own."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pytest
import pytest_timeout

from grader.course.exercise import MANIFEST, SECRET_SUITE, SUITE, Exercise, suite_of
from grader.errors import CourseError, GradeError, GraderFailure
from grader.grading.run import Evidence
from grader.grading.session import Session
from grader.grading.stage import Stage

SUITE_TIMEOUT_SECONDS = 1800  # for one check; the judge's limits end any call well before
_UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin "
    "setuponly setupplan stepwise subtests terminal threadexception unittest unraisableexception warnings"
)


class Judgement(NamedTuple):
    passed: bool
    evidence: Evidence
    remark: str  # the message of the failed assertion, if its author wrote one
    notes: list[str]  # those that the session gained during this check


class _Sitting(NamedTuple):
    session: Session
    seed: str
    reveal_secrets: bool


def run_suite(session: Session, seed: str, reveal_secrets: bool = False) -> dict[str, Judgement]:
    """A judgement for each test, by its name. A test that ends in any other way than pass or fail raises."""
    judgements = _run_pytest(session.exercise, _Sitting(session, seed, reveal_secrets))
    if len(judgements) != len(session.exercise.manifest.checks):
        raise GraderFailure("pytest ended before the last check. Nothing was scored; try again.")
    return judgements


def check_suite(exercise: Exercise) -> None:
    """Raises if the suite cannot be loaded, or does not match the manifest."""
    _run_pytest(exercise, None)


def _run_pytest(exercise: Exercise, sitting: _Sitting | None) -> dict[str, Judgement]:
    folder = exercise.folder
    plugin = _Plugin(exercise, sitting)
    arguments = [
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        *("-o", f"timeout={SUITE_TIMEOUT_SECONDS}"),
        *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--import-mode=importlib"),
        *("--rootdir", str(folder), "--confcutdir", str(folder)),
        *(str(folder / suite) for suite in exercise.suites),
    ]
    # pytest trusts a cached suite whose size and second of change are the same, so only a copy that is named by
    # its content, as a batch worker's is, may be cached.
    with _clean_process(cache_suites=folder.parent.name == exercise.digest):
        pytest.main(arguments, plugins=[pytest_timeout, plugin])
    if plugin.error:
        raise plugin.error
    return plugin.judgements


@contextmanager
def _clean_process(cache_suites: bool) -> Iterator[None]:
    settings = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PYTEST_")}
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, not cache_suites
    try:
        yield
    finally:
        os.environ.update(settings)
        sys.dont_write_bytecode = wrote_bytecode
        for suite in (SUITE, SECRET_SUITE):  # every exercise's suites have these names
            sys.modules.pop(suite.removesuffix(".py"), None)


class _Plugin:
    _stage: Stage  # a new one for each check

    def __init__(self, exercise: Exercise, sitting: _Sitting | None) -> None:
        """Without a sitting, the suites are only loaded."""
        self._exercise, self._sitting = exercise, sitting
        self._notes = sitting.session.notes if sitting else []
        self._earlier_notes = 0
        self.judgements: dict[str, Judgement] = {}
        self.error: BaseException | None = None

    @pytest.fixture
    def submission(self) -> Stage:
        return self._stage

    @pytest.fixture
    def web(self) -> Stage:
        return self._stage

    @pytest.fixture
    def workload(self) -> Stage:
        return self._stage

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._fault(report.fspath, "cannot be loaded", f"\n{report.longreprtext[-1500:]}")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for suite in self._exercise.suites:
            tests = [item.name for item in items if item.path.name == suite]
            checks = [check.test_name for check in self._exercise.manifest.checks if suite_of(check) == suite]
            if sorted(tests) != sorted(checks):
                odd = ", ".join(sorted(set(tests) ^ set(checks))) or "their number"
                which = f"`checks` in {MANIFEST} {'with' if suite == SECRET_SUITE else 'without'} `secret: true`"
                self._fault(suite, f"must have one test for each of the {which}, but they differ in {odd}")
        if self.error or not self._sitting:
            items.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if self._sitting:
            self._stage = Stage(self._sitting.session, self._sitting.seed)
            self._earlier_notes = len(self._notes)

    def pytest_assertrepr_compare(self, left: Any, right: Any) -> list[str]:
        self._stage.evidence.compared = left, right
        return [""]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Makes the report itself, because pytest's own renders a traceback that nobody would read."""
        error = call.excinfo.value if call.excinfo else None
        when: Any = call.when
        if call.when == "call" and (error is None or isinstance(error, AssertionError)):
            first_line = str(error or "").partition("\n")[0]
            remark = "" if first_line.startswith("assert") else first_line
            notes = self._notes[self._earlier_notes :]
            self.judgements[item.name] = Judgement(error is None, self._stage.evidence, remark, notes)
        elif isinstance(error, GradeError):
            self.error = self.error or error
        elif error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(item.path)]
            line = f"line {frames[-1].lineno}: " if frames else ""
            self._fault(item.path.name, f"broke in {item.name}", f" {line}{type(error).__name__}: {error}")
        if self.error:
            item.session.shouldfail = "the suite cannot go on"
        return pytest.TestReport(item.nodeid, item.location, {}, "failed" if error else "passed", None, when)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if type(excinfo.value) is KeyboardInterrupt:  # pytest would swallow it
            self.error = self.error or excinfo.value

    def _fault(self, suite: str, problem: str, detail: str = "") -> None:
        """The path starts at the course, since a worker runs a copy. Students may get to read the message."""
        if detail and suite == SECRET_SUITE and self._sitting and not self._sitting.reveal_secrets:
            detail = " the cause is secret, and `grade verify` shows it."
        message = f"exercises/{self._exercise.id}/{suite} {problem}{f':{detail}' if detail else '.'}"
        self.error = self.error or CourseError(f"{message}\nNothing was scored; mend the suite.")
