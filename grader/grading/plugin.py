"""The pytest plugin that turns a suite's tests into judgements."""

import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from grader.course.exercise import MANIFEST, SECRET_SUITE, Exercise, suite_of
from grader.errors import CourseError, GradeError
from grader.grading.calls import Calls
from grader.grading.hosting.console import Console
from grader.grading.scenario import ScenarioBuilder

CHECK_TIMEOUT_SECONDS = 1800  # the judge's limits end any call well before


class Options(NamedTuple):
    seed: str
    reveal_secrets: bool = False
    tests: Collection[str] = ()  # the names of those to run
    debug: bool = False
    stop_at_failure: bool = False  # and do not explain it


class Judgement(NamedTuple):
    builder: ScenarioBuilder  # with the evidence
    failure: AssertionError | None


class SuitePlugin:
    _builder: ScenarioBuilder  # a new one for each check

    def __init__(self, exercise: Exercise, calls: Calls | None, options: Options) -> None:
        """Without `calls`, the suites are only loaded."""
        self._exercise, self._calls, self.options = exercise, calls, options
        self.suites = exercise.suites
        self._console = Console()
        self._failure: AssertionError | None = None
        self.judgements: dict[str, Judgement] = {}
        self.error: BaseException | None = None

    @property
    def plugins(self) -> list[str]:
        """Those that it needs among pytest's optional ones."""
        return ["timeout"]

    @contextmanager
    def running(self) -> Iterator[list[str]]:
        """Gives further arguments for pytest."""
        yield ["-o", f"timeout={0 if self.options.debug else CHECK_TIMEOUT_SECONDS}"]

    @property
    def has_stopped(self) -> bool:
        return self.options.stop_at_failure and any(each.failure for each in self.judgements.values())

    @pytest.fixture
    def submission(self) -> ScenarioBuilder:
        return self._builder

    @pytest.fixture
    def web(self) -> ScenarioBuilder:
        return self._builder

    @pytest.fixture
    def workload(self) -> ScenarioBuilder:
        return self._builder

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._fault(report.fspath, "cannot be loaded", f"\n{report.longreprtext[-1500:]}")

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        for suite in self._exercise.suites:
            tests = [item.name for item in items if item.path.name == suite]
            checks = [check.test_name for check in self._exercise.manifest.checks if suite_of(check) == suite]
            if sorted(tests) != sorted(checks):
                odd = ", ".join(sorted(set(tests) ^ set(checks))) or "their number"
                which = f"`checks` in {MANIFEST} {'with' if suite == SECRET_SUITE else 'without'} `secret: true`"
                self._fault(suite, f"must have one test for each of the {which}, but they differ in {odd}")
        items[:] = [item for item in items if item.name in self.options.tests and not self.error]

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        with suppress(Abort):
            if not self.has_stopped:
                self.judgements[item.name] = self._judge(partial(self._run_test, item, nextitem))
        return True

    def _judge(self, one_pass: Callable[[], object]) -> Judgement:
        self._builder = builder = self._new_builder()
        try:
            builder.explore(one_pass)
        except AssertionError as failure:
            return Judgement(builder, failure)
        if builder.debugs:  # no order has failed, so the debugger gets the first
            self._calls = self._calls and Calls(self._calls.session)
            self._builder, self._console.is_attached = self._new_builder(), True
            self._builder.debugs = self._builder.explains = False
            with suppress(AssertionError):
                self._builder.explore(one_pass)
        return Judgement(builder, None)

    def _new_builder(self) -> ScenarioBuilder:
        assert self._calls
        builder = ScenarioBuilder(self._calls, self.options.seed, self._console)
        builder.explains, builder.debugs = not self.options.stop_at_failure, self.options.debug
        return builder

    def _run_test(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        """Each schedule gets the test with its fixtures made anew."""
        self._builder.start_pass()
        self._failure = None
        runtestprotocol(item, log=False, nextitem=nextitem)
        if self.error:
            raise Abort
        if self._failure:
            raise self._failure

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> list[str]:
        self._builder.evidence.compared = (left, right) if op in ("==", "is") else None
        return [""]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        """Makes the report itself, because pytest's own renders a traceback that nobody would read."""
        error = call.excinfo.value if call.excinfo else None
        when: Any = call.when
        if isinstance(error, AssertionError) and (call.when == "call" or self._builder.evidence.execution):
            self._failure = self._failure or error
        elif isinstance(error, GradeError) and not isinstance(error, CourseError):
            self.error = self.error or error
        elif error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(item.path)]
            line = f"line {frames[-1].lineno}: " if frames else ""
            kind = "" if isinstance(error, CourseError) else f"{type(error).__name__}: "
            self._fault(item.path.name, f"broke in {item.name}", f" {line}{kind}{error}")
        if self.error:
            item.session.shouldfail = "the suite cannot go on"
        return pytest.TestReport(item.nodeid, item.location, {}, "failed" if error else "passed", None, when)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if type(excinfo.value) is KeyboardInterrupt:  # pytest would swallow it
            self.error = self.error or excinfo.value

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.error = self.error or excinfo.value
        return True

    def _fault(self, suite: str, problem: str, detail: str = "") -> None:
        """The path starts at the course, since a worker runs a copy. Students may get to read the message."""
        if detail and suite == SECRET_SUITE and not self.options.reveal_secrets:
            detail = " the cause is secret, and `grade verify` shows it."
        message = f"exercises/{self._exercise.id}/{suite} {problem}{f':{detail}' if detail else '.'}"
        self.error = self.error or CourseError(f"{message}\nNothing was scored; fix the exercise.")


class Abort(Exception):
    """The plugin's `error` says why."""
