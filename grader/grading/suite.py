"""Running a hidden suite with pytest, on the host, untouched by any configuration but the course's own."""

import os
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pytest
import pytest_timeout
from _pytest.runner import runtestprotocol

from grader.course.exercise import MANIFEST, SECRET_SUITE, SUITE, Exercise, suite_of
from grader.errors import CourseError, GradeError, GraderFailure
from grader.grading.calls import Calls
from grader.grading.hosting.console import Console
from grader.grading.hosting.modules import provided_modules
from grader.grading.hosting.standard_library import use_simulated_time
from grader.grading.scenario import ScenarioBuilder

CHECK_TIMEOUT_SECONDS = 1800  # the judge's limits end any call well before
_UNUSED_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin "
    "setuponly setupplan stepwise subtests terminal threadexception unittest unraisableexception warnings"
)


class Options(NamedTuple):
    seed: str
    reveal_secrets: bool = False
    tests: Collection[str] = ()  # the names of those to run
    debug: bool = False
    stop_at_failure: bool = False  # and do not explain it


class Judgement(NamedTuple):
    builder: ScenarioBuilder  # with the evidence
    failure: AssertionError | None


def run_suite(calls: Calls, options: Options) -> dict[str, Judgement]:
    """A judgement for each test, by its name. A test that ends in any other way than pass or fail raises."""
    plugin = _Plugin(calls.session.exercise, calls, options)
    _run_pytest(calls.session.exercise, plugin)
    if len(plugin.judgements) != len(options.tests) and not plugin.has_stopped:
        raise GraderFailure("pytest ended before the last check. Nothing was scored; try again.")
    return plugin.judgements


def check_suite(exercise: Exercise) -> None:
    """Raises if the suite cannot be loaded, or does not match the manifest."""
    _run_pytest(exercise, _Plugin(exercise, None, Options("", reveal_secrets=True)))


def _run_pytest(exercise: Exercise, plugin: "_Plugin") -> None:
    folder = exercise.folder
    arguments = [
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS.split()),
        *("-o", f"timeout={0 if plugin.options.debug else CHECK_TIMEOUT_SECONDS}"),
        *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--import-mode=importlib"),
        *("--rootdir", str(folder), "--confcutdir", str(folder)),
        *(str(folder / suite) for suite in exercise.suites),
    ]
    # pytest trusts a cached suite whose size and second of change are the same, so only a copy that is named by
    # its content, as a batch worker's is, may be cached.
    with _clean_process(cache_suites=folder.parent.name == exercise.digest), provided_modules(exercise):
        pytest.main(arguments, plugins=[plugin, pytest_timeout])
    if plugin.error:
        raise plugin.error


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
    _builder: ScenarioBuilder  # a new one for each check

    def __init__(self, exercise: Exercise, calls: Calls | None, options: Options) -> None:
        """Without `calls`, the suites are only loaded."""
        self._exercise, self._calls, self.options = exercise, calls, options
        self._failure: AssertionError | None = None
        self.judgements: dict[str, Judgement] = {}
        self.error: BaseException | None = None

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
        for module in {item.module for item in items}:  # a suite may have services of its own
            use_simulated_time(vars(module))
        items[:] = [item for item in items if item.name in self.options.tests and not self.error]

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """Each schedule gets the test with its fixtures made anew."""

        def one_pass() -> None:
            self._builder.start_pass()
            self._failure = None
            runtestprotocol(item, log=False, nextitem=nextitem)
            if self.error:
                raise _Abort
            if self._failure:
                raise self._failure

        assert self._calls
        if self.has_stopped:
            return True
        self._builder, failure = ScenarioBuilder(self._calls, self.options.seed, Console(self.options.debug)), None
        self._builder.explains &= not self.options.stop_at_failure
        with suppress(_Abort):
            try:
                self._builder.explore(one_pass)
            except AssertionError as error:
                failure = error
            self.judgements[item.name] = Judgement(self._builder, failure)
        return True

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


class _Abort(Exception):
    pass
