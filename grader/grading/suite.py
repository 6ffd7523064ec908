"""Running a hidden suite with pytest, on the host, untouched by any configuration but the course's own."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest
import pytest_timeout

from grader.course.exercise import SECRET_SUITE, SUITE, Exercise
from grader.course.public_driver import public_driver
from grader.errors import GraderFailure
from grader.grading.calls import Calls
from grader.grading.hosting.modules import provided_modules
from grader.grading.plugin import Judgement, Options, SuitePlugin
from grader.grading.session import Session

_OPTIONAL_PLUGINS = (
    "cacheprovider capture debugging doctest faulthandler junitxml legacypath logging pastebin "
    "setuponly setupplan stepwise subtests terminal threadexception unittest unraisableexception warnings"
)


def run_suite(calls: Calls, options: Options) -> dict[str, Judgement]:
    """A judgement for each test, by its name. A test that ends in any other way than pass or fail raises."""
    plugin = _plugin_for(calls, options)
    _run_pytest(calls.session.exercise, plugin)
    if len(plugin.judgements) != len(options.tests) and not plugin.has_stopped:
        raise GraderFailure("pytest ended before the last check. Nothing was scored; try again.")
    return plugin.judgements


def check_suite(exercise: Exercise) -> None:
    """Raises if the suite cannot be loaded, does not match the manifest, or cannot keep its secret checks apart.

    Ordinary tests need an answer to be loaded.
    """
    public_driver(exercise)
    if not exercise.manifest.ordinary:
        _run_pytest(exercise, SuitePlugin(exercise, None, Options("", reveal_secrets=True)))


def list_tests(session: Session) -> tuple[dict[str, bool], Judgement | None]:
    """Of an ordinary suite: whether each is skipped, by name. And the failure, if it cannot be imported."""
    plugin: Any = _plugin_for(Calls(session), Options("", reveal_secrets=True, stop_at_failure=True))
    _run_pytest(session.exercise, plugin)
    return plugin.tests, plugin.judgements.get("")


def _plugin_for(calls: Calls, options: Options) -> SuitePlugin:
    exercise = calls.session.exercise
    if not exercise.manifest.ordinary:
        return SuitePlugin(exercise, calls, options)
    from grader.grading.ordinary.plugin import OrdinaryPlugin

    return OrdinaryPlugin(exercise, calls, options)


def _run_pytest(exercise: Exercise, plugin: SuitePlugin) -> None:
    folder = exercise.folder.resolve()
    arguments = [
        *(f"-pno:{name}" for name in _OPTIONAL_PLUGINS.split() if name not in plugin.plugins),
        *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--import-mode=importlib"),
        *("--rootdir", str(folder), "--confcutdir", str(folder)),
        *(str(folder / suite) for suite in plugin.suites),
    ]
    # pytest trusts a cached suite whose size and second of change are the same, so only a copy that is named by
    # its content, as a batch worker's is, may be cached.
    cache_suites = folder.parent.name == exercise.digest
    with _clean_process(cache_suites), provided_modules(exercise), plugin.running() as more_arguments:
        pytest.main([*arguments, *more_arguments], plugins=[plugin, *[pytest_timeout] * ("timeout" in plugin.plugins)])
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
