"""An unreliable carrier on this machine, for trying out your code without the grader."""

import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_attempts: Counter[str] = Counter()


class _Quote(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        _attempts[self.path] += 1
        if self.path == "/flaky" and _attempts[self.path] <= 2:
            return
        if self.path == "/stuck":
            time.sleep(4)
        with suppress(ConnectionError):  # the client may have hung up
            self.send_response(400 if self.path == "/refused" else 200)
            self.end_headers()
            self.wfile.write(b"4.90")

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(*names: str) -> list[str]:
    """Return a URL for each name. "flaky" drops two connections, "stuck" takes 4 s, "refused" says no."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Quote)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return [f"http://127.0.0.1:{server.server_port}/{name}" for name in names]
