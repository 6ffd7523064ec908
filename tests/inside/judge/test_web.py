import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.inside.judge.web import MAX_REQUEST_BYTES, parse_request
from tests.calling import seeded

POST = b"POST /page/a?x=1 HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nabc"
pieces = st.sampled_from([b"GET ", b"/", b" HTTP/1.1", b"\r\n", b"\n", b"Content-Length:", b"-1", b"9", b":"])
noise = st.lists(pieces | st.binary(max_size=5), max_size=4).map(b"".join)
targets = st.from_regex(r"/[a-z/]{0,5}(\?[a-z=&]{0,4})?", fullmatch=True)


@seeded(200)
@given(targets, st.binary(max_size=9), st.sampled_from(["\r\n", "\n"]), noise)
def test_a_valid_request_is_read_to_its_end_and_no_further(target, body, line_end, then):
    request = line_end.join([f"PUT {target} HTTP/1.1", f"content-LENGTH: {len(body)}", "", ""]).encode() + body
    assert parse_request(request + then) == ("PUT", target, True, len(request))


@seeded(300)
@given(st.integers(0, len(POST)), st.integers(0, 3), noise)
def test_a_damaged_request_gives_a_request_a_wait_or_a_refusal(start, lost, inserted):
    received = POST[:start] + inserted + POST[start + lost :]
    try:
        request = parse_request(received)
    except ValueError:
        return
    assert request is None or received.index(b"\n") < request.size <= len(received)


def test_a_request_is_taken_only_when_it_is_whole():
    assert all(parse_request(POST[:end]) is None for end in range(len(POST)))
    assert parse_request(POST + b"GET") == ("POST", "/page/a?x=1", True, len(POST))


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
        parse_request(b"x" * MAX_REQUEST_BYTES)
