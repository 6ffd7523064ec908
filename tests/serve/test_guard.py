import http.client
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from grader.serve.guard import MAX_BODY_BYTES
from tests.answers import eventually, write
from tests.serve.server import Server

WEBSOCKET = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Key": "a" * 22 + "=="}
# With {} for the token.
ROUTES = [
    ("GET", "/?token={}"),
    ("GET", "/{}/static/main.js"),
    ("GET", "/{}/report/base.css"),
    ("GET", "/{}/ace/ace.js"),
    ("GET", "/{}/exercises/ex3/state"),
    ("POST", "/{}/exercises/ex3/open"),
]
each_route = pytest.mark.parametrize(("method", "path"), ROUTES)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("guard"))
    yield started
    assert started.stop() == 0


def status(server, method, path, **headers):
    """The path and the headers go out as they are written."""
    connection = http.client.HTTPConnection(server.origin.removeprefix("http://"))
    connection.request(method, path, headers=headers)
    with connection.getresponse() as response:
        return response.status


@each_route
def test_only_this_runs_whole_token_opens_a_route(server, method, path):
    assert status(server, method, path.format(server.token), Origin=server.origin) == 200
    for wrong in ["", server.token[:-1], server.token + "0", "%C3%A4", "None"]:
        assert status(server, method, path.format(wrong)) == 403
    assert status(server, method, re.sub(r"\?token={}|/{}", "", path)) == 403


@each_route
def test_the_token_does_not_help_another_host_or_origin_or_a_websocket(server, method, path):
    port = server.origin.rpartition(":")[2]
    hosts = [f"example.test:{port}", f"127.0.0.1.example.test:{port}", f"localhost:{port}@example.test", ""]
    origins = ["http://example.test", "null", "http://127.0.0.1:1", f"https://127.0.0.1:{port}"]
    for headers in [*({"Host": host} for host in hosts), *({"Origin": origin} for origin in origins), WEBSOCKET]:
        assert status(server, method, path.format(server.token), **headers) == 403, headers


def test_it_listens_on_loopback_only(server):
    port = int(server.origin.rpartition(":")[2])
    rows = [line.split() for name in ("tcp", "tcp6") for line in table(f"/proc/net/{name}")]
    assert [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")] == [f"0100007F:{port:04X}"]


def table(path):
    return Path(path).read_text().splitlines()[1:] if Path(path).exists() else []


def test_the_page_sets_no_cookie_and_may_load_nothing_from_elsewhere(server):
    response = server.http.get(server.address)
    assert "set-cookie" not in response.headers
    assert set(re.findall(r"'[^']+'|\S*:\S*", response.headers["content-security-policy"].replace(";", " "))) == {
        "'none'",
        "'self'",
        "data:",
    }


@pytest.mark.parametrize(
    "path", ["static/../routes.py", "static/%2e%2e/routes.py", "exercises/../state", "exercises/x/state"]
)
def test_nothing_else_is_served(server, path):
    assert status(server, "GET", f"/{server.token}/{path}") in (400, 404)


def test_a_huge_or_malformed_request_is_refused(server):
    save = f"/{server.token}/exercises/ex3/save"
    assert status(server, "POST", save, **{"Content-Length": str(MAX_BODY_BYTES + 1)}) == 413
    assert status(server, "POST", save, **{"Transfer-Encoding": "chunked"}) == 411
    for body in [b"", b"[", b'{"name": 1}', b'{"name": "a.py", "text": "\\ud800"}', b'{"name": "\xff", "text": ""}']:
        assert server.http.post(server.origin + save, data=body).status_code == 400
    assert server.http.get(server.url("ex3/timelines"), params={"zoom": 10**9}).status_code == 400


def test_the_address_that_a_browser_is_started_with_works_once(serve, tmp_path):
    browser = write(
        tmp_path / "browser", f'#!/bin/sh\nprintf %s "$1" > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/opened\n'
    )
    browser.chmod(0o700)
    server = serve(options=[], env={"BROWSER": str(browser)})
    eventually((tmp_path / "opened").exists)
    opened = (tmp_path / "opened").read_text()
    assert server.token not in opened
    assert server.http.get(opened).url == server.address
    assert server.http.get(opened).status_code == 403


def test_a_port_in_use_is_named(server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = server.run("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert done.returncode == 2 and "cannot be used" in done.stderr and "leave out --port" in done.stderr


def test_without_the_extra_it_says_what_to_install():
    hide = "import sys; sys.modules['uvicorn'] = None; from grader.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", hide, "serve"], capture_output=True, text=True)
    assert done.returncode == 2 and "[serve]" in done.stderr
