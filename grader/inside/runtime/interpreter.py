"""Makes an interpreter the same on every machine, and puts it on the judge's clock."""

import importlib
import site
import sys
from contextlib import nullcontext, suppress
from typing import Any

from grader.inside.runtime import link, loader
from grader.inside.runtime.events import watch_events
from grader.inside.runtime.machine import pin_machine
from grader.inside.runtime.notices import watch_for_mistakes
from grader.inside.runtime.patching import rebind_early_imports, when_imported
from grader.inside.runtime.services import run_callback
from grader.inside.settings import Settings


def prepare_interpreter(settings: Settings) -> None:
    _hide_installed_packages()
    if settings.package_folder:
        sys.path.append(settings.package_folder)
    pin_machine(settings)
    if sys.platform != "win32":
        from grader.inside.runtime.children import follow_children

        follow_children(settings)
    if settings.clock == "simulated":
        from grader.inside.runtime.simulation.install import install
    else:
        from grader.inside.runtime.real_clock import install  # type: ignore[assignment]
    link.clock = install()
    link.clock.on_callback = run_callback
    rebind_early_imports()
    watch_for_mistakes()
    watch_events()
    loader.install(settings)


def start_interpreter() -> None:
    """For an interpreter that was not forked from the fork server."""
    settings, command = Settings.from_environment(), " ".join(sys.orig_argv)
    prepare_interpreter(settings)
    if "from grader.inside.runtime.caller" not in command:
        when_imported("multiprocessing", lambda module: _pin_multiprocessing(module, settings, None))
        if "from multiprocessing.spawn" in command:  # several can do this at once, before they take turns
            importlib.import_module("multiprocessing.spawn")
        link.clock.join_as_child()


def warm_up(settings: Settings, start_method: str) -> None:
    """Import what the submission is likely to, once and not on its time."""
    when_imported("multiprocessing", lambda module: _pin_multiprocessing(module, settings, start_method))
    for name in settings.preload:
        # An allowed package that is missing is the grader's failure. The rest may not work on this system.
        with nullcontext() if name in settings.packages else suppress(Exception):
            importlib.import_module(name)


def _pin_multiprocessing(multiprocessing: Any, settings: Settings, start_method: str | None) -> None:
    if start_method:  # the default differs between Python versions; `set_start_method` must still be free to choose
        multiprocessing.context._default_context._default_context = multiprocessing.get_context(start_method)
    if sys.platform == "linux":  # so that the judge can find what is left in /dev/shm
        multiprocessing.current_process()._config["semprefix"] = f"/{settings.name}"


def _hide_installed_packages() -> None:
    # `site` appends these folders, and then whatever their .pth files name, after the standard library.
    # On Windows it also counts the prefix among them, which may stand anywhere.
    installed = set(site.getsitepackages()) - {sys.prefix}
    del sys.path[next((at for at, path in enumerate(sys.path) if path in installed), len(sys.path)) :]
