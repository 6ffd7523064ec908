"""Running ordinary tests. Each runs whole, with its fixtures, against a fresh process of the submission."""

import random
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from traceback import walk_tb
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from grader.course.exercise import MANIFEST, SUITE, Exercise, suite_of
from grader.course.manifest import Check
from grader.errors import CourseError, GradeError
from grader.grading.calls import Calls
from grader.grading.describing import show
from grader.grading.diagnosis.cause import Cause, CheckFailed
from grader.grading.hosting.loop import current_loop
from grader.grading.hosting.standard_library import now
from grader.grading.ordinary.conversation import CallEnded, Conversation
from grader.grading.ordinary.environment import Environment
from grader.grading.ordinary.findings import cause_of
from grader.grading.plugin import Abort, Judgement, Options, SuitePlugin
from grader.grading.scenario import ScenarioBuilder
from grader.kinds import Kind

MAX_CPU_SECONDS = 30  # for a test's own work on the host, which a result can make endless
# pytest's own plugins that a test may need, each with the word that shows it.
_PLUGINS = {"capture": "", "unittest": "unittest", "logging": "caplog", "legacypath": "tmpdir", "subtests": "subtests"}


class _TooLong(BaseException):
    pass


class OrdinaryPlugin(SuitePlugin):
    def __init__(self, exercise: Exercise, calls: Calls | None, options: Options) -> None:
        super().__init__(exercise, calls, options)
        manifest = exercise.manifest
        self._checks = [check for check in manifest.checks if check.test_name in options.tests]
        # Nothing of the secret tests may reach the process of a public one, as a value made at import would.
        self.suites = sorted({*map(suite_of, self._checks)} or {SUITE})
        self._environment = Environment(exercise)
        self._raised: BaseException | None = None
        self._cause: Cause | None = None
        self._failed_import: Judgement | None = None
        self._is_ordinary = True
        self.tests: dict[str, bool] = {}  # all that were collected, and whether each was skipped

    @property
    def plugins(self) -> list[str]:
        return [name for name, word in _PLUGINS.items() if word in self._environment.source.casefold()]

    @contextmanager
    def running(self) -> Iterator[list[str]]:
        with pytest.MonkeyPatch.context() as self._patches, self._environment.entered(self._patches):
            self._peer = self._environment.peer
            self._patches.setattr("_pytest.assertion.util._reprcompare", self._note_comparison)
            yield ["--capture=sys", "--basetemp", self._environment.temporary_folder]

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        """The unittest plugin reads these options of the debugging plugin, which is slow to load."""
        for name in ("trace", "usepdb"):
            parser.addoption(f"--{name}", action="store_true")

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in ("anyio", "asyncio", "timeout"):
            config.addinivalue_line("markers", marker)
        if "async" in self._environment.source.casefold():
            from grader.grading.ordinary.async_tests import AsyncTests

            config.pluginmanager.register(AsyncTests(self._peer, self._patches))

    # Collecting.

    def pytest_collection(self, session: pytest.Session) -> bool:
        def collect() -> None:
            try:
                if "conftest" in self._environment.trusted:
                    session.config.pluginmanager.register(__import__("conftest"), "conftest")
                session.perform_collect()
            except (Exception, SystemExit) as error:
                self._note_failure(error)

        builder, transcript = self._new_builder(), list[str]()
        try:
            transcript = self._converse(builder, collect, None).transcript or []
        except AssertionError as failure:
            self._failed_import = Judgement(builder, failure)
        except Abort:
            pass
        self._transcript = transcript
        self._environment.set_checkpoint()
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        pass

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and isinstance(node, pytest.Collector):
            error = call.excinfo.value
            self._note_failure(error.__cause__ or error if isinstance(error, node.CollectError) else error)

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        pass

    def _items_of(self, check: Check, session: pytest.Session) -> list[pytest.Item]:
        """The name of a case can hold a value of the submission's. Its position then tells which one is meant."""
        function = check.test_name.partition("[")[0]
        named = {_name_of(item): item for item in session.items if item.path.name == suite_of(check)}
        cases = {name: item for name, item in named.items() if name.partition("[")[0] == function}
        if function == check.test_name:
            return list(cases.values())
        checks = [each for each in self._exercise.manifest.checks if each.test_name.startswith(f"{function}[")]
        if check.test_name not in cases and len(checks) == len(cases):
            return [list(cases.values())[checks.index(check)]]
        return [cases[check.test_name]] if check.test_name in cases else []

    # Running.

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.tests = dict.fromkeys(map(_name_of, session.items), False)
        if self._failed_import and not self._checks:
            self.judgements[""] = self._failed_import
        with suppress(Abort):
            for check in self._checks:
                if not self.error and not self.has_stopped:
                    self.judgements[check.test_name] = self._failed_import or self._judge_check(check, session)
            if self.judgements and (unchecked := self._without_checks(session)):
                note = f"These tests have no check in {MANIFEST}, so they are not run: {', '.join(unchecked[:10])}."
                next(iter(self.judgements.values())).builder.accidents.append(note)
            for item in session.items if not self.options.tests else ():  # to learn which are skipped
                self._judge(partial(self._run_item, item))
        return True

    def _without_checks(self, session: pytest.Session) -> list[str]:
        names = {check.test_name for check in self._exercise.manifest.checks}
        items = (item for item in session.items if not {"skip", "skipif", "xfail"} & item.keywords.keys())
        tests = (_name_of(item) for item in items if not getattr(item.obj, "__unittest_skip__", False))  # type: ignore[attr-defined]
        return [test for test in tests if names.isdisjoint({test, test.partition("[")[0]})]

    def _judge_check(self, check: Check, session: pytest.Session) -> Judgement:
        if items := self._items_of(check, session):
            return self._judge(lambda: self._builder.for_each(items, self._run_item))
        if check.test_name.partition("[")[0].rpartition("::")[2] not in self._environment.source:
            self._fault(suite_of(check), f"has no test {check.test_name}, which {MANIFEST} names")
            raise Abort
        cause = Cause(Kind.MISSING, "This test depends on a value of yours, and did not come about with that value.")
        return Judgement(self._new_builder(), CheckFailed(cause))

    def _run_item(self, item: Any) -> None:
        self._is_ordinary = "submission" not in item.fixturenames or hasattr(item.module, "submission")
        if not self._is_ordinary:
            self._run_test(item, None)
            return

        def run() -> None:
            runtestprotocol(item, log=False, nextitem=None)
            limit = item.get_closest_marker("timeout")
            if limit and now() > (seconds := [*limit.args, *limit.kwargs.values()][0]) > 0 and not self._cause:
                self._cause = Cause(Kind.LIMIT, f"The test took {now():.2f} s, where {seconds:g} s are allowed.")

        self._environment.return_to_checkpoint()
        try:
            self._converse(self._builder, run, self._transcript)
        finally:
            self.tests[_name_of(item)] = isinstance(self._raised, pytest.skip.Exception) or bool(
                item.get_closest_marker("xfail")
            )

    def _converse(
        self, builder: ScenarioBuilder, body: Callable[[], None], transcript: list[str] | None
    ) -> Conversation:
        self._builder, self._raised, self._cause = builder, None, None
        self._compared: tuple[object, object] | None = None
        self._peer.surroundings.start_test()
        random.seed(0)
        conversation = Conversation(self._peer, body, transcript)
        with _cpu_limit():
            builder.converse(conversation)
            conversation.end()
        execution, trail = builder.evidence.execution, self._peer.trail
        assert execution
        execution.describe = partial(lambda text, _: text, self._environment.without_paths(trail.scenario))
        if conversation.fault:
            self._fault(self.suites[0], "cannot be run", f" {conversation.fault}")
        if self.error:
            raise Abort
        if conversation.is_broken or (execution.ran_to_its_end and not conversation.body_ended):
            raise CheckFailed(Cause(Kind.EXITED, "Your code interfered with the test, or ended it early."))
        if self._cause or not conversation.body_ended:
            raise CheckFailed(self._cause) if self._cause and conversation.body_ended else AssertionError()
        return conversation

    @pytest.hookimpl(specname="pytest_runtest_makereport")  # after unittest's, which puts its failures in `call`
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        if not self._is_ordinary:
            return super().pytest_runtest_makereport(item, call)
        if error := call.excinfo.value if call.excinfo else self._peer.trail.swallowed:
            self._note_failure(error)
        when: Any = call.when
        return pytest.TestReport(item.nodeid, item.location, {}, "failed" if error else "passed", None, when)

    def _note_comparison(self, operator: str, left: object, right: object) -> str:
        """In place of pytest's own explanation, whose diffs are slow and ask the submission for more."""
        if self._is_ordinary:
            self._compared = (left, right) if operator in ("==", "is") else None
        else:
            self.pytest_assertrepr_compare(operator, left, right)
        return f"{show(left, None)} {operator} {show(right, None)}"

    def _note_failure(self, error: BaseException) -> None:
        peer = self._peer
        if self._raised is not None or isinstance(error, CallEnded):
            return
        self._raised, is_ours = error, not peer.is_foreign(error)
        is_missing = (
            isinstance(error, ModuleNotFoundError)
            and str(error.name).partition(".")[0] not in self._environment.packages
        )
        in_a_test = any(
            frame.f_globals.get("__name__") in self._environment.trusted for frame, _ in walk_tb(error.__traceback__)
        )
        is_about_the_submission = peer.numbers and (
            in_a_test or peer.trail.has_asked or isinstance(error, pytest.skip.Exception)
        )
        if isinstance(error, _TooLong):
            self._cause = Cause(Kind.LIMIT, "The test could not finish checking what your code gave it.")
        elif isinstance(error, GradeError) and not isinstance(error, CourseError):
            self.error = self.error or error
        elif is_ours and (
            is_missing or isinstance(error, CourseError | pytest.FixtureLookupError) or not is_about_the_submission
        ):
            problem = (
                f"the fixture {error.argname} is not there" if isinstance(error, pytest.FixtureLookupError) else error
            )
            self._fault(self.suites[0], "cannot be run", f" {type(error).__name__}: {problem}")
        else:
            # An exception in a thread of the test's is the cause of what the test then misses.
            error = next(filter(peer.is_foreign, peer.conversation.thread_errors), error)
            with suppress(CallEnded):
                cause = cause_of(error, peer.trail, self._compared, self._exercise.manifest)
                texts: Any = {
                    name: self._environment.without_paths(getattr(cause, name))
                    for name in ("message", "actual", "expected")
                }
                self._cause = cause._replace(**texts)


def _name_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


@contextmanager
def _cpu_limit() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        if current_loop():
            raise _TooLong

    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
