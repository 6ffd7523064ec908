"""The few calls of pywin32 that docker-py's NpipeSocket makes, on a Unix socket. Importing this puts them in place.

So the real class runs on Linux, against the real daemon. `.ci/wine` runs it on pywin32 itself.
"""

import select
import socket
import sys
from types import SimpleNamespace

INFINITE, WAIT_TIMEOUT = -1, 258


class error(Exception):
    """pywin32's, which is not an OSError."""

    def __init__(self, winerror, funcname, strerror):
        super().__init__(winerror, funcname, strerror)
        self.winerror, self.strerror = winerror, strerror


class Handle(socket.socket):
    Close = socket.socket.close


def CreateFile(address, *_):
    handle = Handle(socket.AF_UNIX)
    if handle.connect_ex(address):
        raise error(2, "CreateFile", "The system cannot find the file specified.")
    return handle


def transfer(operation, data):
    try:
        if done := operation(data):
            return done
    except OSError:
        pass
    raise error(109, "ReadFile", "The pipe has been ended.")


def ReadFile(handle, buffer, overlapped=None):
    if overlapped is None:
        return 0, transfer(handle.recv, buffer)
    overlapped.hEvent.waits_for = [handle], [], []
    overlapped.result = lambda: transfer(handle.recv_into, buffer)
    return 997, buffer


def WriteFile(handle, data, overlapped):
    overlapped.hEvent.waits_for = [], [handle], []
    overlapped.result = lambda: transfer(lambda data: handle.sendall(data) or len(data), data)


def WaitForSingleObject(event, milliseconds):
    ready = select.select(*event.waits_for, None if milliseconds == INFINITE else milliseconds / 1000)
    return 0 if any(ready) else WAIT_TIMEOUT


sys.modules.update(
    pywintypes=SimpleNamespace(OVERLAPPED=SimpleNamespace),
    win32api=SimpleNamespace(CloseHandle=lambda event: None),
    win32event=SimpleNamespace(
        INFINITE=INFINITE,
        WAIT_TIMEOUT=WAIT_TIMEOUT,
        CreateEvent=lambda *_: SimpleNamespace(),
        WaitForSingleObject=WaitForSingleObject,
    ),
    win32file=SimpleNamespace(
        **dict.fromkeys(["GENERIC_READ", "GENERIC_WRITE", "OPEN_EXISTING", "FILE_FLAG_OVERLAPPED"], 0),
        CreateFile=CreateFile,
        ReadFile=ReadFile,
        WriteFile=WriteFile,
        CancelIo=lambda handle: None,
        GetOverlappedResult=lambda handle, overlapped, wait: overlapped.result(),
    ),
    win32pipe=SimpleNamespace(NMPWAIT_USE_DEFAULT_WAIT=0, error=error, GetNamedPipeInfo=lambda handle: [0]),
)

import docker.api.client  # noqa: E402

docker.api.client.IS_WINDOWS_PLATFORM = True
