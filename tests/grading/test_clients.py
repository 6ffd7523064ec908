import errno

import pytest

from grader.errors import CourseError, GraderFailure
from grader.grading.session import Session
from tests.calling import finding_of, result_of

THREADED = """
    import socketserver
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                self.wfile.write(b"x" * 10**7 if line == b"big\\n" else line.upper())
    def serve(port):
        with socketserver.ThreadingTCPServer(("localhost", port), Handler) as server:
            server.serve_forever()
"""
SERIAL = THREADED.replace("ThreadingTCPServer", "TCPServer")
ASYNC = """
    import asyncio
    async def handle(reader, writer):
        async for line in reader:
            writer.write(b"x" * 10**7 if line == b"big\\n" else line.upper())
            await writer.drain()
    async def serve(port):
        await asyncio.sleep(1)
        await (await asyncio.start_server(handle, "0.0.0.0", port)).serve_forever()
"""
SUITE = """
    def quick(client):
        client.connect()
        client.sleep(0.5)
        return client.ask("hello")

    def silent(client):
        client.send("half a li")
        client.sleep(9)

    def deaf(client):
        client.send("big\\n")
        client.sleep(9)

    def rude(client):
        client.send("big\\n")
        client.close(reset=True)

    def test_slow(submission):
        assert submission.call("serve", 5050, port=5050, clients=[silent, deaf, rude, quick]).clients[-1] == "HELLO"

    def test_many(submission):
        run = submission.call("serve", 5050, port=5050, clients=[quick] * 40)
        assert run.clients == ["HELLO"] * 40
"""


@pytest.mark.parametrize("source", [THREADED, ASYNC], ids=["threads", "asyncio"])
def test_a_concurrent_server_serves_many_beside_slow_and_rude_clients_on_one_port(source, sandbox):
    result = result_of(source, SUITE, sandbox=sandbox)
    assert result.full_marks and result.clock == "simulated", finding_of(result)


def test_a_client_that_is_kept_waiting_names_the_line_that_holds_it_up():
    finding = finding_of(result_of(SERIAL, SUITE))
    assert (finding.kind, finding.line) == ("no-reply", 4)


@pytest.mark.parametrize(
    ("body", "kind"),
    [("raise KeyError(port)", "raised"), ("pass", "no-reply"), ("__import__('time').sleep(99)", "no-reply")],
)
def test_a_server_that_never_listens(body, kind):
    assert finding_of(result_of(f"def serve(port):\n    {body}", SUITE)).kind == kind


@pytest.mark.parametrize("real_time", [False, True])
def test_http_and_a_shutdown_by_signal(real_time):
    source = """
        import http.server, signal, threading
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(201), self.send_header("X-Path", self.path), self.end_headers()
                self.wfile.write(body[::-1])
        def serve(port):
            server = http.server.ThreadingHTTPServer(("", port), Handler)
            signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=server.shutdown).start())
            server.serve_forever(0.05)
            return "bye"
    """
    suite = """
        def visitor(client):
            reply = client.request("POST", "/a", "abc")
            assert not client.wait_for_return(0.1)
            client.signal()
            return reply.status, reply.headers["x-path"], reply.body, client.wait_for_return()

        def test_it(submission):
            run = submission.call("serve", 8080, port=8080, clients=[visitor])
            assert run.clients == [(201, "/a", b"cba", True)] and run.result == "bye"
    """
    result = result_of(source, suite, real_time=real_time, needs_signals=True)
    assert result.full_marks, finding_of(result)
    with pytest.raises(CourseError, match="needs `needs_signals: true`"):
        result_of(source, suite, real_time=real_time)


def test_a_race_between_handlers_is_found():
    source = """
        import socketserver
        count = 0
        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                global count
                for _ in self.rfile:
                    count += 1
                    self.wfile.write(b"%d\\n" % count)
        def serve(port):
            socketserver.ThreadingTCPServer(("", port), Handler).serve_forever()
    """
    suite = """
        def counter(client):
            client.connect()
            client.sleep(1)
            return client.ask("add")

        def test_it(submission):
            assert sorted(submission.call("serve", 5050, port=5050, clients=[counter] * 2).clients) == ["1", "2"]
    """
    finding = finding_of(result_of(source, suite))
    assert finding.story and finding.line in (7, 8)


def test_a_client_gets_an_error_by_the_number_that_the_host_has_for_it(monkeypatch):
    monkeypatch.setattr(errno, "ECONNREFUSED", 10061)  # as on Windows
    source = """
        import socket, time
        def serve(port):
            with socket.create_server(("", port)) as server:
                server.accept()
            time.sleep(9)
    """
    suite = """
        def late(client):
            client.connect()
            client.sleep(1)
            try:
                client.connect()
            except OSError as error:
                return error.errno, error.strerror

        def test_it(submission):
            run = submission.call("serve", 8080, port=8080, clients=[late])
            assert run.clients == [(10061, "could not connect to port 8080: connection refused")]
    """
    result = result_of(source, suite)
    assert result.full_marks, finding_of(result)


def test_an_exercise_that_needs_signals_gets_no_score_on_a_system_without_them(monkeypatch):
    loaded = Session.wait_until_loaded
    monkeypatch.setattr(Session, "wait_until_loaded", lambda session: loaded(session)._replace(has_signals=False))
    assert result_of(THREADED, SUITE).full_marks
    with pytest.raises(GraderFailure, match="needs signals"):
        result_of(THREADED, SUITE, needs_signals=True)
