"""A submission that is ready to be called. How its processes are started, watched and ended depends on the system."""

import binascii
import os
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

from grader.inside.judge.leftovers import empty
from grader.inside.judge.premises import Premises
from grader.inside.judge.record import Record
from grader.inside.judge.switchboard import Switchboard
from grader.inside.settings import BOOT_FOLDER, Settings, starting_environment


class HostGone(Exception):
    pass


class Program(ABC):
    can_simulate = False

    def __init__(self, load: dict[str, Any], premises: Premises) -> None:
        self._load, self._premises = load, premises
        self.real_time: bool = load["real_time"]
        self._folder = premises.path("code")
        self._write_files()

    @abstractmethod
    def start_call(self, switchboard: Switchboard, record: Record, limits: dict[str, Any]) -> None:
        """From here on, the output goes to the record, and the end of the caller's process raises CallOver."""

    @abstractmethod
    def check_on_call(self) -> None:
        """Called often. Raises CallOver at a limit."""

    @abstractmethod
    def stop_listening(self) -> int:
        """Take in the last output. Returns how many processes the caller has left."""

    @abstractmethod
    def end_call(self) -> None:
        """End all of the call's processes."""

    def idle(self) -> bool:
        """Whether all of them wait. Only asked of a program that `can_simulate`."""
        raise NotImplementedError

    def caller_is_polling(self) -> bool:
        """Whether, at the last `idle`, the caller's thread waited as a free event loop does."""
        raise NotImplementedError

    def tidy(self) -> None:
        """Remove what a call has added to the submission's folder."""
        empty(self._folder, keep=self._written)

    def close(self) -> None:
        empty(self._folder)

    def take_new_source(self, load: dict[str, Any]) -> bool:
        """Stay warm if only the text of the student's files has changed."""
        old, new = (each | {"own_files": list(each["own_files"])} for each in (self._load, load))
        if old == new:
            self._load = load
            self._write_files()
        return bool(old == new)

    def without_paths(self, text: str) -> str:
        # The second form is how a path reads within JSON.
        for folder in (self._folder + os.sep, (self._folder + os.sep).replace("\\", "\\\\")):
            text = text.replace(folder, "")
        return text

    def _environment(self) -> dict[str, str]:
        """Built from next to nothing, so that no verdict and no secret comes from the machine."""
        return {
            **starting_environment(),
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), self._premises.scratch),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]),
            **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student"),
            "PYTHONPATH": BOOT_FOLDER,
            **self._settings().to_environment(),
        }

    def _settings(self) -> Settings:
        premises = self._premises
        return Settings(
            control_address=premises.control.getsockname(),
            clock_page=premises.path("clock"),
            code_folder=self._folder,
            own_files=list(self._load["own_files"]),
            package_folder=self._load["package_folder"],
            packages=self._load["packages"],
            work_functions=self._load["work_functions"],
            name=premises.name,
            user=premises.user,
            real_time=self.real_time,
        )

    def _ending_of(self, name: str) -> bytes:
        """What is added to a module that has a work function."""
        if not any(name == f"{dotted.partition('.')[0]}.py" for dotted in self._load["work_functions"]):
            return b""
        script, environment = os.path.join(BOOT_FOLDER, "latecomer.py"), self._settings().to_environment()
        join = f"__import__('runpy').run_path({script!a})['join']({environment!a}, __name__)"
        return f"\nif 'grader.inside.link' not in __import__('sys').modules: {join}\n".encode()

    def _write_files(self) -> None:
        files = self._load["own_files"] | self._load["provided_files"]
        self._written = {name.partition("/")[0] for name in files}
        os.makedirs(self._folder, exist_ok=True)
        os.chmod(self._folder, 0o1777)  # code may write beside itself, as it can in a workspace
        for name, content in files.items():
            path = os.path.normpath(os.path.join(self._folder, name))
            if not path.startswith(self._folder + os.sep):
                raise ValueError(f"{name!r} leaves the submission's folder")
            # A name that no file system takes, or that clashes with another, could not be imported anyway.
            if "\0" not in name and len(path) < 1000 and all(len(part.encode()) < 256 for part in name.split("/")):
                with suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                    with open(path, "wb") as file:
                        file.write(binascii.a2b_base64(content) + self._ending_of(name))
