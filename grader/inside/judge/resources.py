"""The judge's folder, sockets and clock page, which last for as long as it does."""

import mmap
import os
import socket
from contextlib import suppress

from grader.inside.judge.cleanup import empty, remove_system_v_objects
from grader.inside.judge.reactor import accept_pending

BACKLOG = 4096
SHARED_MEMORY, MESSAGE_QUEUES = "/dev/shm", "/dev/mqueue"


class Resources:
    def __init__(self, parent: str, user: int | None, portable: bool) -> None:
        """With a `user`, the machine is a container of ours, and the submission runs as that user."""
        self.user = user
        self.name = f"grade-{os.urandom(6).hex()}"
        self.folder = os.path.join(os.path.realpath(parent), f"grade-{os.urandom(6).hex()}")
        os.umask(0o022)
        os.mkdir(self.folder, 0o700 if user is None else 0o711)
        self.scratch = self.path("scratch") if user is None else "/tmp"
        os.makedirs(self.scratch, exist_ok=True)
        with open(self.path("clock"), "w+b") as file:
            file.truncate(8)
            page = bytearray(8) if portable else mmap.mmap(file.fileno(), 8)
            self.clock_page = memoryview(page).cast("q")
        if portable:
            self.control = _listener(socket.AF_INET, ("127.0.0.1", 0))
        else:
            self.control = _listener(socket.AF_UNIX, self.path("control"))
            os.chmod(self.path("control"), 0o666)
        self.web = _listener(socket.AF_INET, ("127.0.0.1", 0))
        self.web_port: int = self.web.getsockname()[1]
        # All of 127.0.0.0/8 is this machine on Linux, so each judge that shares one takes an address of its own.
        shared = user is None and not portable
        self.loopback = "127.{}.{}.{}".format(*(1 + byte % 254 for byte in os.urandom(3))) if shared else "127.0.0.1"

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def clean_up(self) -> None:
        """Leave nothing of one call to the next."""
        self.clock_page[0] = 0  # a new fork server's modules read it too, as they are preloaded
        for listener in (self.control, self.web):
            while left_over := accept_pending(listener):
                left_over.close()
        empty(self.scratch)
        if self.user is None:  # on a student's own machine, only what has our name is ours to remove
            empty(SHARED_MEMORY, (self.name, f"sem.{self.name}"))
        else:
            empty(SHARED_MEMORY)
            empty(MESSAGE_QUEUES)
            remove_system_v_objects(self.user)

    def close(self) -> None:
        empty(self.folder)
        with suppress(OSError):
            os.rmdir(self.folder)


def _listener(family: socket.AddressFamily, address: str | tuple[str, int]) -> socket.socket:
    listener = socket.socket(family)
    listener.bind(address)
    listener.listen(BACKLOG)
    listener.setblocking(False)
    return listener
