"""Gives poll_all its callback, and notes when that is called."""

from collections.abc import Callable

from grader.inside.runtime.driving import mark

PollAll = Callable[[list[str], Callable[[str, object], None], float], object]


def listen(poll_all: PollAll, urls: list[str], timeout: float) -> list[list[object]]:
    """For each URL, all that was reported of it."""
    heard: list[list[object]] = [[] for _ in urls]

    def on_reply(url: str, body: object) -> None:
        if url not in urls:
            raise ValueError(f"on_reply takes one of the URLs first, not {url!r:.60}")
        mark(f"reply {urls.index(url) + 1} reported")
        heard[urls.index(url)].append(body)

    poll_all(list(urls), on_reply, timeout)
    return heard
