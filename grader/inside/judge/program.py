"""A submission that is ready to be called. How its processes are started, watched and ended depends on the system."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal, NamedTuple, Protocol

from grader.inside.judge.cleanup import empty
from grader.inside.judge.clock import Clock
from grader.inside.judge.reactor import Reactor
from grader.inside.judge.record import Record
from grader.inside.judge.resources import Resources
from grader.inside.protocol.host import CallLimits, Load, Loaded
from grader.inside.settings import Settings

FILE_DATE = 1_000_000_000


class HostGone(Exception):
    pass


class Language(Protocol):
    """What the judge needs to know about the language that submissions are written in."""

    command: list[str]  # runs one call, where there is no fork server

    def environment(self, settings: Settings) -> dict[str, str]: ...

    def prepare(self, name: str, content: bytes, settings: Settings) -> bytes:
        """A provided file as it is to be written."""


class Census(NamedTuple):
    threads: int
    processes: int
    real_timer: str  # names a timer of the kernel's that one of them waits for


class Kernel(Protocol):
    """What the simulated clock asks of the kernel about the submission's threads."""

    def at_rest(self) -> bool:
        """Whether all of them are blocked."""

    def census(self) -> Census:
        """As of the last time that they were at rest."""

    def has_run(self) -> bool:
        """Whether any has run since then."""

    def shows_only(self, pids: list[int], threads: int) -> bool:
        """A quick check that these processes have that many threads, and that there are no others."""


class Program(ABC):
    def __init__(self, language: Language, load: Load, resources: Resources, no_simulation: str) -> None:
        """`no_simulation` is the reason, if there is one, why this system must use the real clock."""
        self._language, self._load, self._resources = language, load, resources
        self._no_simulation = no_simulation if load.clock == "simulated" else ""
        self._clock: Literal["simulated", "real"] = "real" if no_simulation else load.clock
        self._folder = resources.path("code")
        self._settings = Settings(
            control_address=resources.control.getsockname(),
            clock_page=resources.path("clock"),
            code_folder=self._folder,
            scratch_folder=resources.scratch,
            current_folder=self._folder if load.project else resources.scratch,
            own_files=_names_for_settings(load.own_files, load.project),
            provided_files=_names_for_settings(load.provided_files, load.project),
            package_folder=load.package_folder,
            packages=load.packages,
            preload=load.preload,
            work_functions=load.work_functions,
            services=load.services,
            name=resources.name,
            loopback=resources.loopback,
            user=resources.user,
            clock=self._clock,
        )
        self._write_files()

    @abstractmethod
    def new_clock(self) -> Clock: ...

    @abstractmethod
    def start(self, reactor: Reactor, record: Record, limits: CallLimits, on_exit: Callable[[int], None]) -> None:
        """Start the caller's process. From here on, its output goes to the record."""

    @abstractmethod
    def joined(self, pid: int) -> None:
        """That process has finished starting."""

    @abstractmethod
    def check_limits(self) -> None:
        """Called often. Raises CallOver at a limit."""

    @abstractmethod
    def children(self) -> list[int]:
        """The processes beside the caller's that are running, or that nobody has waited for."""

    @abstractmethod
    def stop_listening(self) -> None:
        """Take in the last output."""

    @abstractmethod
    def kill(self) -> None:
        """End all of the call's processes. This may be called again."""

    def loaded(self) -> Loaded:
        return Loaded(self._resources.web_port, self._clock, self._no_simulation, os.name == "posix")

    def remove_new_files(self) -> None:
        if not self._load.project:
            empty(self._folder, keep=self._written)
        elif any(_state_of(path) != state for path, state in self._states.items()):
            self._fill_folder()

    def close(self) -> None:
        empty(self._folder)

    def take_new_source(self, load: Load) -> bool:
        """Stay warm if only the text of the student's files has changed."""
        old, new = (each._replace(own_files=dict.fromkeys(each.own_files, b"")) for each in (self._load, load))
        if old == new:
            self._load = load
            self._write_files()
        return old == new

    def without_paths(self, text: str) -> str:
        # The second form is how a path reads within JSON.
        for folder in (self._folder + os.sep, (self._folder + os.sep).replace("\\", "\\\\")):
            text = text.replace(folder, "")
        return text

    def _write_files(self) -> None:
        self._fill_folder()

    def _fill_folder(self) -> None:
        prepare = self._language.prepare
        files = {name: prepare(name, text, self._settings) for name, text in self._load.provided_files.items()}
        files |= {name: text for name, text in self._load.own_files.items() if name not in files}
        self._written = {name.partition("/")[0] for name in files}
        empty(self._folder)
        os.makedirs(self._folder, exist_ok=True)
        os.chmod(self._folder, 0o1777)  # code may write beside itself, as it can in a workspace
        for name, content in files.items():
            path = os.path.normpath(os.path.join(self._folder, name))
            if not path.startswith(self._folder + os.sep):
                raise ValueError(f"{name!r} leaves the submission's folder")
            # A name that no file system takes could not be imported anyway. Of two names that clash, as
            # `ledger.py` and `Ledger.py` do on some disks, the first wins.
            if "\0" not in name and len(path) < 1000 and all(len(part.encode()) < 256 for part in name.split("/")):
                with suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                    with open(path, "xb") as file:
                        file.write(content)
        if self._load.project:
            self._open_for_writing()

    def _open_for_writing(self) -> None:
        """As in a workspace, a project may rewrite or replace its files. The old date makes any write show."""
        self._states = {}
        for folder, _, names in os.walk(self._folder):
            for path in (folder, *(os.path.join(folder, name) for name in names)):
                os.chmod(path, 0o777 if path == folder else 0o666)
                os.utime(path, (FILE_DATE, FILE_DATE))
                self._states[path] = _state_of(path)


def _state_of(path: str) -> tuple[int, ...]:
    try:
        status = os.lstat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _names_for_settings(paths: Iterable[str], project: bool) -> list[str]:
    """A variable's size is limited, so of data there are only the top names that the current folder links to."""
    needed = (path for path in paths if path.endswith(".py") or not project)
    return list(dict.fromkeys(path if path.endswith(".py") else path.partition("/")[0] for path in needed))
