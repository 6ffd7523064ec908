import random
from contextlib import suppress
from itertools import pairwise

from archive import Shelves

PORT = 5014
GRACE = 5
TOLERANCE = 1  # for each step of a shutdown
SIGNAL_AT = 1
HUGE_BYTES = 6_000_000  # more than the kernel buffers for a client that does not read


class SecretShelves(Shelves):
    """A document's text cannot be guessed, so a right reply shows that it was fetched."""

    def __init__(self, workload):
        self._secret = workload.secret

    def _seconds(self, name):
        return {"slow": 3, "quick": 0.1, "huge": 0.11}.get(name, 0.5)

    def _document(self, name):
        text = self._secret(f"text of {name}")
        return text, HUGE_BYTES // len(text) if name == "huge" else 1


def text_of(workload, name):
    text, times = SecretShelves(workload)._document(name)
    return text * times


def serve(submission, workload, clients, about):
    workload.service(SecretShelves(workload), noun="fetch")
    run = submission.call("run_archive_server", PORT, port=PORT, clients=clients, about=about)
    run.name_rows(lambda call: f"fetch {call.arguments[0]}")
    return run


def start(client, delay):
    """Times count from when the server listens."""
    client.connect()
    client.sleep(delay)


def visit(client, delay):
    """The same, but the client waits without a connection."""
    client.connect()
    client.close()
    client.sleep(delay)


def deaf(client):
    client.send("huge\n")
    client.sleep(GRACE + 2 * TOLERANCE + SIGNAL_AT)


def rude(client):
    """It hangs up before a request, in the middle of one, during a fetch, and during a reply."""
    for text, pause, reset in [("", 0, False), ("", 0.01, True), ("hal", 0.01, True), ("quick\n", 0.05, True)]:
        client.connect()
        client.send(text)
        client.sleep(pause)
        client.close(reset)
    client.send("huge\n")
    client.sleep(0.2)
    client.close(reset=True)


def operator(seconds_to_return):
    """A client that sends the signal. It gives the time of that, and whether the function returned in time."""

    def operator(client):
        visit(client, SIGNAL_AT - 0.03)
        visit(client, 0.03)  # so that a timeout on `accept` has just begun
        client.signal()
        return client.now, client.wait_for_return(seconds_to_return)

    return operator


def test_replies(submission, workload):
    def check(pieces):
        def reader(client):
            for piece in pieces:
                client.send(piece)
                client.sleep(0.02)
            client.shut_down_writing()
            return client.receive_until(None, timeout=10).decode(errors="replace").splitlines(keepends=True)

        sent = ", then ".join(repr(piece.decode(errors="backslashreplace")) for piece in pieces)
        run = serve(submission, workload, [reader], f"A client sends {sent}, and reads until the server closes")
        *names, _ = b"".join(pieces).decode().split("\n")
        asked = [call.arguments[0] for call in run.calls()]
        for call in run.calls():
            assert call.arguments[0] in names, (
                f"framing: Your server fetched {call.arguments[0]!r}{call.at}, which is not the name in a whole line."
            )
        last = "".join(call.at for call in run.calls()[-1:])
        assert set(asked) == set(names), f"framing: Your server fetched {len(asked)} of the {len(names)} names{last}."
        assert run.clients[0] == [f"{text_of(workload, name)}\n" for name in names], (
            f"wrong-result: The replies are not the texts that you fetched{last}, one to a line and in order."
        )

    stream = "minutes\nquick\nminutes\ncafé menu\nunfinish".encode()
    cuts = sorted([0, stream.index("é".encode()) + 1, *random.Random(14).sample(range(1, 20), 2), len(stream)])
    cases = [
        [b"minutes\n"],
        [b"minutes\nquick\n"],
        # No fetch is under way, so the server reads each piece by itself.
        [b"caf\xc3", b"\xa9 menu", b"\n"],
        [stream[begin:end] for begin, end in pairwise(cuts)],
    ]
    submission.for_each(cases, check)


def test_concurrent(submission, workload):
    def check(count):
        def asking_for(name):
            def reader(client):
                return client.ask(name, timeout=count)

            return reader

        names = [f"report {number}" for number in range(1, count + 1)]
        run = serve(submission, workload, list(map(asking_for, names)), f"{count} clients each ask for a document")
        for name, reply in zip(names, run.clients, strict=True):
            fetched = "".join(call.at for call in run.calls() if call.arguments[0] == name)
            assert reply == text_of(workload, name), f"wrong-result: A client got the wrong text for {name!r}{fetched}."
        assert run.elapsed < 0.9

    submission.for_each([2], check)
    check(20)


def test_slow_clients(submission, workload):
    def silent(client):
        start(client, 2)

    def unfinished(client):
        client.send("minu")
        client.sleep(2)

    def halfway(client):
        unfinished(client)
        return client.ask("tes")

    def punctual(client):
        visit(client, 0.5)
        return client.ask("quick", timeout=0.5)

    def check(case):
        clients, about = case
        run = serve(submission, workload, [*clients, punctual], f"{about}, and another asks for a document")
        assert run.clients[-1] == text_of(workload, "quick")
        if halfway in clients:
            assert run.clients[0] == text_of(workload, "minutes")

    cases = [
        ([halfway], "A client pauses for 2 s in the middle of a line"),
        ([deaf], "A client does not read its huge reply"),
        ([silent] * 9 + [unfinished] * 40, "9 clients send nothing, 40 send half a line"),
    ]
    submission.for_each(cases, check)


def test_rude_clients(submission, workload):
    def polite(client):
        visit(client, 1)
        return client.ask("quick")

    about = "A client hangs up before, within and after a request, and during a reply; then another asks"
    assert serve(submission, workload, [rude, polite], about).clients[1] == text_of(workload, "quick")


def test_drain(submission, workload):
    def waiting(client):
        visit(client, SIGNAL_AT - 0.2)
        with suppress(ConnectionError):
            return client.ask("slow")

    def earlier(client):
        """It connects first, and is done first."""
        start(client, SIGNAL_AT - 0.5)
        with suppress(ConnectionError):
            return client.ask("slow")

    def expect_close(client, connection):
        try:
            client.receive_until(None, timeout=SIGNAL_AT + TOLERANCE + 0.1)
        except OSError as error:
            assert not isinstance(error, TimeoutError), f"shutdown-late: {connection} was still open {too_late}."

    def idle(client):
        client.ask("quick")
        expect_close(client, "An idle connection")

    def silent(client):
        client.connect()
        expect_close(client, "A connection that had sent nothing")

    def halfway(client):
        client.send("minu")
        expect_close(client, "A connection with half a line")

    def eager(client):
        start(client, 0.03)
        client.send("".join(f"page {number}\n" for number in range(7)))
        client.sleep(SIGNAL_AT + 3)

    def talkative(client):
        with suppress(ConnectionError):
            for _ in range(8):
                client.ask("news")
                client.sleep(0.11)

    def newcomer(client):
        visit(client, SIGNAL_AT + TOLERANCE + 0.01)
        with suppress(ConnectionError):
            client.connect()
            raise AssertionError(f"still-accepting: A new client could connect {too_late}.")

    def check(case):
        clients, about = case
        last_reply = 2.8 if clients else 0  # after the signal
        run = serve(submission, workload, [operator(last_reply + TOLERANCE), *clients], f"SIGTERM comes {about}")
        signalled, returned = run.clients[0]
        began = "".join(call.at for call in run.calls() if call.arguments[0] == "slow")
        for client, reply in zip(clients, run.clients[1:], strict=True):
            if client in (waiting, earlier):
                assert reply, f"request-dropped: A fetch had begun{began}, but its connection closed with no reply."
                assert reply == text_of(workload, "slow")
        for call in run.calls():
            assert call.start <= signalled + TOLERANCE, (
                f"still-accepting: A fetch began{call.at}, {call.start - signalled:.1f} s after SIGTERM."
            )
        assert returned, f"shutdown-late: Your function was still waiting{{at}}, {TOLERANCE} s after its work was done."

    too_late = f"{TOLERANCE} s after SIGTERM, while your code waited{{at}}"
    cases = [
        ([], "while no client is connected"),
        ([waiting, earlier, newcomer], "during two fetches of 3 s, and a new client comes 1 s later"),
        ([waiting, idle, talkative, rude], "during a fetch of 3 s. One client is idle, one keeps asking, one hung up"),
        (
            [waiting, eager, silent, halfway],
            "during a fetch of 3 s. One client has sent 7 requests at once, one nothing, and one half a line",
        ),
    ]
    submission.for_each(cases, check)


def test_grace(submission, workload):
    def hesitant(client):
        start(client, 0.13)
        client.send("huge\n")
        client.sleep(SIGNAL_AT - 0.13 + GRACE - TOLERANCE)
        with suppress(ConnectionError):
            return client.receive_until(b"\n")

    def also_deaf(client):
        start(client, 0.07)
        deaf(client)

    about = "SIGTERM comes while three clients have huge replies to read. One reads after 4 s, and two never do"
    run = serve(submission, workload, [operator(GRACE + TOLERANCE), hesitant, deaf, also_deaf], about)
    (_, returned), reply, *_ = run.clients
    assert len(run.calls()) >= 3, "no-reply: A client that did not read kept another from being served{at}."
    is_whole = reply == f"{text_of(workload, 'huge')}\n".encode()
    assert is_whole, f"request-dropped: A reply was fetched{run.calls()[-1].at}, but cut off while its client had time."
    assert returned, f"shutdown-late: Your function was still waiting{{at}}, {GRACE + TOLERANCE} s after SIGTERM."
