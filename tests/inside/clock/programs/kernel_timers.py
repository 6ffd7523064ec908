"""Each case waits on a timer of the kernel's own, which the simulated clock cannot skip."""

import ctypes
import socket
import struct
import subprocess
from contextlib import suppress


def sleep_program(seconds):
    subprocess.run(["sleep", str(seconds)], check=True)


def sleep_in_c(seconds):
    ctypes.CDLL(None).usleep(round(seconds * 1e6))


def socket_option(seconds):
    ours, _theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 0, round(seconds * 1e6)))
    with suppress(BlockingIOError):
        ours.recv(1)
