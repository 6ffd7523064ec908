"""A pytest plugin for `async def` tests and fixtures. A test and its fixtures share one loop."""

import asyncio
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pytest

from grader.grading.ordinary.event_loop import SimulatedEventLoop
from grader.grading.ordinary.peer import HostPeer


class AsyncTests:
    def __init__(self, peer: HostPeer, patches: pytest.MonkeyPatch) -> None:
        self._runner: asyncio.Runner | None = None
        for owner in (asyncio, asyncio.events):
            patches.setattr(owner, "new_event_loop", partial(SimulatedEventLoop, peer))

    def _await(self, awaitable: Any) -> Any:
        self._runner = self._runner or asyncio.Runner()
        return self._runner.get_loop().run_until_complete(awaitable)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        if not inspect.iscoroutinefunction(pyfuncitem.obj):
            return None
        names = inspect.signature(pyfuncitem.obj).parameters.keys() & pyfuncitem.funcargs.keys()
        self._await(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        function, is_method = getattr(fixturedef.func, "__func__", fixturedef.func), inspect.ismethod(fixturedef.func)
        if not inspect.iscoroutinefunction(function) and not inspect.isasyncgenfunction(function):
            return

        def fixture(*instance: object, **arguments: Any) -> Iterator[Any]:
            started = function(*instance, **arguments)
            yield self._await(anext(started) if inspect.isasyncgen(started) else started)
            if inspect.isasyncgen(started):
                self._await(anext(started, None))

        fixturedef.func = fixture.__get__(fixturedef.func.__self__) if is_method else fixture

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self) -> Any:
        try:
            return (yield)
        finally:
            runner, self._runner = self._runner, None
            with suppress(Exception):
                if runner:
                    runner.close()
