from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.inside.judge.web import LARGEST_REQUEST, parse_request

POST = b"POST /page/a?x=1 HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nabc"
pieces = st.sampled_from([b"GET ", b"/", b" HTTP/1.1", b"\r\n", b"\n", b"Content-Length:", b"-1", b"9", b":"])


@settings(derandomize=True, database=None, max_examples=300)
@given(st.lists(pieces | st.binary(max_size=5)).map(b"".join))
def test_any_bytes_give_a_request_a_wait_or_a_refusal(received):
    with suppress(ValueError):
        request = parse_request(received)
        assert request is None or 0 < request.size <= len(received)


def test_a_request_is_taken_only_when_it_is_whole():
    assert all(parse_request(POST[:end]) is None for end in range(len(POST)))
    assert parse_request(POST + b"GET") == ("POST", "/page/a", True, len(POST))


@pytest.mark.parametrize(
    ("version", "header", "keep_alive"),
    [
        ("1.1", "", True),
        ("1.1", "Connection: Close\r\n", False),
        ("1.0", "", False),
        ("1.0", "connection: keep-alive\r\n", True),
    ],
)
def test_keep_alive_follows_the_version_and_the_header(version, header, keep_alive):
    assert parse_request(f"GET / HTTP/{version}\r\n{header}\r\n".encode()).keep_alive is keep_alive


def test_an_endless_head_is_refused():
    with pytest.raises(ValueError, match="too large"):
        parse_request(b"x" * LARGEST_REQUEST)
