"""Makes an interpreter the same on every machine, and puts it on the simulated clock."""

import site
import sys

from grader.inside.patching import rebind_early_imports
from grader.inside.runtime import loader
from grader.inside.runtime.machine import pin_machine
from grader.inside.runtime.starting import announce_arrival
from grader.inside.settings import Settings


def prepare_interpreter() -> None:
    settings = Settings.from_environment()
    _hide_installed_packages()
    if settings.package_folder:
        sys.path.append(settings.package_folder)
    pin_machine(settings)
    if sys.platform != "win32":
        from grader.inside.runtime.children import follow_children

        follow_children(settings)
    if settings.real_time:
        announce_arrival()
    else:
        from grader.inside.clock import files, locks, readings, timers

        for part in (readings, timers, files, locks):
            part.install()
    rebind_early_imports()
    loader.install(settings)


def _hide_installed_packages() -> None:
    # `site` appends these folders, and then whatever their .pth files name, after the standard library.
    # On Windows it also counts the prefix among them, which may stand anywhere.
    installed = set(site.getsitepackages()) - {sys.prefix}
    del sys.path[next((at for at, path in enumerate(sys.path) if path in installed), len(sys.path)) :]
