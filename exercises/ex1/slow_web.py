"""A slow web server on this machine, for trying out your code without the grader."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _SlowPage(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(1)
        body = f"This is {self.path}".encode()
        self.send_response(500 if self.path == "/bad" else 200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def serve(*names: str) -> list[str]:
    """Start the server and return a URL for each name. Each takes a second; "bad" gives HTTP 500."""
    server = _Server(("127.0.0.1", 0), _SlowPage)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return [f"http://127.0.0.1:{server.server_port}/{name}" for name in names]
