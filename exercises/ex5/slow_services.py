"""Slow services on this machine, for trying out your code without the grader."""

import threading
import time
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer


class _Service(StreamRequestHandler):
    def handle(self) -> None:
        seconds = float(self.rfile.readline().split()[1].lstrip(b"/"))
        while self.rfile.readline().strip():
            pass
        with suppress(ConnectionError):  # the client may have given up
            for piece in (b"HTTP/1.0 200 OK\r\n\r\nall ", b"is well"):
                time.sleep(seconds / 2)
                self.wfile.write(piece)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


def serve(*latencies: float) -> list[str]:
    """Start a server and return a URL for each latency. Each reply comes in two pieces."""
    server = _Server(("127.0.0.1", 0), _Service)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return [f"http://127.0.0.1:{server.server_address[1]}/{seconds}" for seconds in latencies]
