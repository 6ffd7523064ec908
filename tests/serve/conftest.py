import pytest

from tests.serve.server import Server


@pytest.fixture
def serve(tmp_path):
    """Starts one server, which is stopped after the test."""
    started = []

    def start(*init_options, **more):
        started.append(Server(tmp_path, *init_options, **more))
        return started[-1]

    yield start
    for server in started:
        server.stop()
