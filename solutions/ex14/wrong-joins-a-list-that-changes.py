# expect: request-dropped
import signal
import socket
import threading
import time
from contextlib import suppress

import archive


def run_archive_server(port):
    stop, ts, cs = [], [], []
    signal.signal(signal.SIGTERM, lambda *_: stop.append(1))

    def serve(c):
        with suppress(OSError), c, c.makefile("rb") as f:
            for line in f:
                if not stop and line.endswith(b"\n"):
                    c.sendall(archive.fetch(line[:-1].decode()).encode() + b"\n")
        ts.remove(threading.current_thread())

    with socket.create_server(("127.0.0.1", port)) as s:
        s.settimeout(0.2)
        while not stop:
            try:
                c, _ = s.accept()
            except TimeoutError:
                continue
            t = threading.Thread(target=serve, args=[c], daemon=True)
            cs.append(c)
            ts.append(t)
            t.start()
    for c in cs:
        with suppress(OSError):
            c.shutdown(socket.SHUT_RD)
    end = time.monotonic() + 5
    for t in ts:
        t.join(max(0, end - time.monotonic()))
