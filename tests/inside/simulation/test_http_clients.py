import pytest

from tests.calling import builder_for
from tests.inside.simulation.loading import about, cases_in, finished, loaded

each_client = pytest.mark.parametrize("client", cases_in("http_clients"))


@pytest.fixture(scope="module")
def calls():
    with loaded("http_clients") as calls:
        yield calls


@pytest.fixture
def builder(calls):
    return builder_for(calls)


@each_client
def test_a_slow_page_times_out(builder, client):
    # Under 5 s, from where aiohttp rounds a timeout up to a whole second.
    run = finished(builder.call(client, builder.pages(1, latency=50).urls[0], 4.5))
    assert run.result is None
    assert run.elapsed == about(4.5)


@each_client
def test_a_page_that_comes_in_time_ends_the_wait(builder, client):
    pages = builder.pages(1, latency=7.25)
    run = finished(builder.call(client, pages.urls[0], 50))
    assert run.result == pages.bodies[0]
    assert run.elapsed == about(7.25)


def test_retries_back_off(builder):
    run = finished(builder.call("_requests_with_backoff", builder.pages(1, latency=1, failing=[0]).urls[0], 3, 2))
    assert run.result == 500
    assert run.elapsed == about(4 * 1 + (0 + 4 + 8))


def test_the_wait_for_a_free_connection_times_out(builder):
    run = finished(builder.call("_httpx_waiting_for_its_pool", builder.pages(2, latency=1).urls, 12.5))
    assert run.result is None
    assert run.elapsed == about(1 + 12.5)
