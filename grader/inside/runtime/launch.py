"""How the judge starts Python. This is the only module of the runtime that the judge's process imports."""

import os
import sys

from grader.inside.settings import Settings, starting_environment

BOOT_FOLDER = os.path.join(os.path.dirname(__file__), "boot")


class _Python:
    command = [sys.executable, "-s", "-P", "-c", "from grader.inside.runtime.caller import main; main()"]  # noqa: RUF012

    def environment(self, settings: Settings) -> dict[str, str]:
        """Built from next to nothing, so that no verdict and no secret comes from the machine."""
        return {
            **starting_environment(),
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), settings.scratch_folder),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]),
            **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student"),
            "PYTHONPATH": BOOT_FOLDER,
            **settings.to_environment(),
        }

    def prepare(self, name: str, content: bytes, settings: Settings) -> bytes:
        """A module with a work function or a service gets a last line; see boot/late_bootstrap.py."""
        if name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") not in remote_names(settings):
            return content
        script = os.path.join(BOOT_FOLDER, "late_bootstrap.py")
        join = f"__import__('runpy').run_path({script!a})['join']({settings.to_environment()!a}, __name__)"
        return content + f"\nif 'grader.inside.runtime' not in __import__('sys').modules: {join}\n".encode()


def remote_names(settings: Settings) -> dict[str, list[str]]:
    """The work functions and service classes of each provided module."""
    names: dict[str, list[str]] = {}
    for module, _, name in (dotted.rpartition(".") for dotted in (*settings.work_functions, *settings.services)):
        names.setdefault(module, []).append(name)
    return names


PYTHON = _Python()
