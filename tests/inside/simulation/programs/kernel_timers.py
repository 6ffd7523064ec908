"""Each case waits in a way that gets past the usual calls."""

import ctypes
import importlib
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import suppress


def _then_a_long_sleep(case, seconds):
    globals()[case](seconds)
    time.sleep(50)


def sleep_program(seconds):
    subprocess.run(["sleep", str(seconds)], check=True)


def sleep_in_a_shell(seconds):
    assert os.system(f"true && sleep {seconds}") == 0


def sleep_by_its_path(seconds):
    os.system(f"/bin/sleep '{seconds}'")


def sleep_in_c(seconds):
    ctypes.CDLL(None).usleep(round(seconds * 1e6))


def socket_option(seconds):
    ours, _theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", seconds, 0))
    with suppress(BlockingIOError):
        ours.recv(1)


def imported_again(seconds):
    del sys.modules["time"]
    importlib.import_module("time").sleep(seconds)


def isolated_python(seconds):
    subprocess.run([sys.executable, "-I", "-S", "-c", f"import time; time.sleep({seconds})"], check=True)


def blocked_in_c():
    reading, writing = os.pipe()
    threading.Timer(5, os.write, [writing, b"x"]).start()
    buffer = ctypes.create_string_buffer(1)
    ctypes.CDLL(None).read(reading, buffer, 1)
    return buffer.raw.decode()
