import asyncio
import random
import threading
import time
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from database import NotFound, Server

CACHE_SIZE = 8
MISSING = "unicorn"
NOT_FOUND, CONNECTION_LOST = {"raised": "NotFound"}, {"raised": "ConnectionLost"}


class Request(NamedTuple):
    product: str
    arrival: float = 0  # but not before the last wave is served
    user: str = ""  # a new one, unless it is named


class Database(Server):
    """Its answers are secrets, and no two lookups of a basket give the same one."""

    def __init__(self, secret, costs=None, drops=(), silent_drops=()):
        """A query takes 0.1 s, unless `costs` names it or its first word. Only a query shows a silent drop."""
        super().__init__()
        self.secret, self.costs, self.answers = secret, costs or {}, {}
        self.timers = [(at, self.drop_connections) for at in drops] + [(at, self._open.clear) for at in silent_drops]

    async def connect(self, on_drop: Callable):
        while self.timers:
            at, drop = self.timers.pop()
            threading.Timer(at - time.monotonic(), drop).start()
        return await super().connect(on_drop)

    async def _look_up(self, query):
        await asyncio.sleep(self.costs.get(query, self.costs.get(query.partition(" ")[0], 0.1)))
        if query == f"product {MISSING}":
            raise NotFound(query)
        answers = self.answers.setdefault(query, [])
        answers.append(self.secret(f"{query} ({len(answers) + 1})" if query.startswith("basket") else query))
        return answers[-1]


def named(number, stem="item"):
    return [f"{stem}{each}" for each in range(1, number + 1)]


def one_by_one(products):
    return [[Request(product)] for product in products]


def together(products, at=0, apart=0.013):
    return [[Request(product, at + position * apart) for position, product in enumerate(products)]]


def lookups(run, prefix=""):
    return [call for call in run.calls("query") if call.fate == "answers" and call.arguments[1].startswith(prefix)]


def line_of(run, lookup):
    """The line that asked for it, and not that of a helper which all queries go through."""
    others = lookups(run, "basket" if lookup.arguments[1].startswith("product") else "product")
    shared = {place for call in others for place in call.stack}
    return run.at.stack([place for place in lookup.stack if place not in shared] or lookup.stack)


def log_error(error):
    """The log then has the error, with the line that it came from."""


def serve(submission, workload, about, waves, checked=None, **script):
    """Fails unless every page is right, or the first `checked`."""
    users = (f"user{number}" for number in count(1))
    waves = [[(each.user or next(users), each.product, each.arrival) for each in wave] for wave in waves]
    requests = [request for wave in waves for request in wave]
    database = workload.service(Database(workload.secret, **script), noun="query")
    run = submission.call("handle_request", waves, log_error, driver="in_waves", about=about)
    run.name_rows(lambda call: call.arguments[1] if call.operation == "query" else call.operation)
    assert isinstance(run.result, list) and len(run.result) == len(requests), "wrong-result: Some pages are missing."
    for (user, product, arrival), page in zip(requests[:checked], run.result, strict=False):
        lines = [line for line in page if isinstance(line, str)] if isinstance(page, list) else []
        expected = [f"Hello, {user}"]
        for query in (f"product {product}", f"basket {user}"):
            answers = database.answers.get(query, [workload.secret(f"answer to {query}")])
            expected.append(next((line for line in lines if line in answers), answers[-1]))
        assert page == (NOT_FOUND if product == MISSING else expected), fault(run, user, product, arrival, page, lines)
    if "drops" in script and not checked:  # or a patched clock could bring the requests forward, to before the drops
        assert max(call.start for call in run.calls()) >= requests[-1][2] - 0.01, (
            "wrong-result: Your code made no query after the last request had arrived."
        )
    return run


def fault(run, user, product, arrival, page, lines):
    if page == CONNECTION_LOST:
        at = "".join(getattr(call.arguments[0], "at", "") for call in run.calls("log_error")[:1])
        return (
            f"stale-connection: ConnectionLost{at} ended the request of {user} at {arrival:g} s. The database was up."
        )
    for call in lookups(run, "basket"):
        if call.result in lines and (other := call.arguments[1].removeprefix("basket ")) != user:
            return f"state-leak: The page for {user} shows the basket of {other}, looked up{line_of(run, call)}."
    the_page = f"The page for {user}, returned{run.at.returned},"
    if strangers := {f"Hello, user{number}" for number in range(50)}.intersection(lines) - {f"Hello, {user}"}:
        return f"state-leak: {the_page} has the line {min(strangers)!r}."
    if product == MISSING:
        return f"error-swallowed: {product} does not exist, but NotFound was lost{run.at.caught}{run.at.returned}."
    if len(lines) > 3 and set(lines[1:]) <= {call.result for call in lookups(run)} | {f"Hello, {user}"}:
        return f"state-leak: {the_page} has lines that are left over, or belong to another request."
    return f"wrong-result: {the_page} is not the right one for {product}."


def serve_regulars(submission, workload, checked=None):
    """Requests of one user overlap, for equal and for different products."""
    chance = random.Random(9)
    tabs = [Request(product, user="user1") for product in ("kettle", "lamp", "kettle")]
    crowd = [Request(chance.choice(named(3)), 1 + at * 0.07, f"user{chance.randint(1, 3)}") for at in range(7)]
    about = (
        "user1 asks for kettle, lamp and kettle at once; then 3 users make 7 requests, 0.07 s apart, and item1 is slow"
    )
    return serve(submission, workload, about, [tabs, crowd], checked, costs={"product item1": 0.35})


def test_private(submission, workload):
    about = "user1, user2 and user3 ask for kettle, lamp and kettle, 0.013 s apart"
    serve(submission, workload, about, together(["kettle", "lamp", "kettle"]))
    serve_regulars(submission, workload)


def test_overlap(submission, workload):
    about = "10 users ask for 10 products, 0.013 s apart; connecting and each query take 0.2 s"
    run = serve(submission, workload, about, together(named(10)), costs={"product": 0.2, "basket": 0.2})
    kind = "sequential" if float(run.most_at_once) == 1 else "too-few-at-once"
    assert run.elapsed < 1.0, f"{kind}: The pages are right, but the requests waited for each other{run.at.limited}."


def test_after_failure(submission, workload):
    about = (
        f"{MISSING} does not exist: user1 asks for kettle, {MISSING} and kettle; then 11 requests for {MISSING}"
        " and one for lamp come at once; then 9 more products"
    )
    alone = [[Request(product, user="user1")] for product in ("kettle", MISSING, "kettle")]
    serve(submission, workload, about, alone + together([*[MISSING] * 11, "lamp"], apart=0) + one_by_one(named(9)))


def check_no_repeats(run):
    seen = []
    for call in lookups(run, "product item"):
        product = call.arguments[1].removeprefix("product ")
        assert product not in seen, f"repeated-work: {product} was looked up a second time{line_of(run, call)}."
        seen.append(product)


def test_cached(submission, workload):
    first, later = named(CACHE_SIZE), named(2 * CACHE_SIZE)[CACHE_SIZE:]
    again = [[Request(product, 8 * at)] for at, product in enumerate(random.Random(9).sample(first, CACHE_SIZE), 1)]
    waves = [*one_by_one(first), *again, *one_by_one(each for each in later for _ in range(2))]
    about = "one after another: 8 products, the same 8 again within 64 s, and 8 more, each twice in a row"
    check_no_repeats(serve(submission, workload, about, waves))

    about = "user1 asks for item1 four times; the connection is dropped before the third"
    visits = [[Request("item1", arrival, "user1")] for arrival in (0, 0, 3, 3)]
    run = serve(submission, workload, about, visits, drops=[2.9], checked=2)  # the later pages belong to another check
    assert run.result[0] != run.result[1], (
        "stale-basket: The second page of user1 shows the basket that was looked up for the first"
        f"{line_of(run, lookups(run, 'basket')[0])}."
    )
    check_no_repeats(run)

    run = serve_regulars(submission, workload, checked=0)
    pages = [page for page in run.result if isinstance(page, list)]
    for call in lookups(run, "basket"):
        user = call.arguments[1].removeprefix("basket ")
        shown = sum(page[:1] == [f"Hello, {user}"] and call.result in page for page in pages)
        assert shown <= 1, (
            f"stale-basket: {shown} overlapping requests of {user} share one lookup of the basket{line_of(run, call)}."
        )


def test_bounded(submission, workload):
    products = named(CACHE_SIZE + 1)
    # Newest first, so that whatever was kept is asked for before it can be pushed out.
    (probes,) = together(reversed(products), at=3, apart=0)

    def check(case):
        kind, about, waves, costs = case
        run = serve(submission, workload, f"{about}; at 3 s, all 9 are asked for again", waves, costs=costs)
        earlier = [call for call in lookups(run, "product item") if call.end < 3]
        kept = {call.key for call in earlier} - {call.key for call in lookups(run, "product") if call.end >= 3}
        assert run.measure("kept", len(kept)) <= CACHE_SIZE, (
            f"{kind}: Your worker still had all 9 descriptions that it had looked up{line_of(run, earlier[-1])}."
        )

    in_turn = [*together(products[:2] * 2), *one_by_one(products[2:]), probes, *one_by_one(["kettle", "lamp"])]
    (rush,) = together(products, apart=0)
    cases = [
        ("unbounded-cache", "item1 and item2 twice each at once, then item3 to item9 one after another", in_turn, {}),
        ("overfilled-cache", "9 products at once", [rush, probes], {}),
        (
            "overfilled-cache",
            "9 products at once, for users whose baskets take 3.5 s",
            [rush + probes],
            {"basket": 3.5},
        ),
    ]
    submission.for_each(cases, check)


def test_reconnect(submission, workload):
    about = (
        "a request every 3 s; the connection is dropped in the middle of the first, and before each from the third on"
    )
    waves = [[Request(f"item{(number + 1) // 2}", 3 * number)] for number in range(7)]
    serve(submission, workload, about, waves, drops=[0.25, 5.9, 8.9, 14.9, 17.9], silent_drops=[11.9])

    about = "requests overlap at 0, 3, 6 and 9 s, and one comes at 12 s; drops at 3.05, 5.9, 9.12 and 11.9 s"
    waves = [
        *together(named(10), apart=0),
        *together(named(3, "offer"), at=3),
        *together(["kettle", "lamp", "lamp"], at=6, apart=0),
        *together(named(5, "book"), at=9, apart=0.07),
        [Request("kettle", 12)],
    ]
    serve(submission, workload, about, waves, drops=[3.05, 5.9, 9.12, 11.9])


def test_reuse(submission, workload):
    # The pages after a failure or a drop belong to other checks.
    about = f"8 requests, one after another; the third comes after 6 s, and the fourth is for {MISSING} (unknown)"
    waves = [*one_by_one(["kettle", "lamp"]), [Request("kettle", 6)], *one_by_one([MISSING, *named(4)])]
    run = serve(submission, workload, about, waves, costs={f"product {MISSING}": 0.3}, checked=3)
    # The first request may open a connection for each of its queries, if it makes both at once.
    first_answer = min(call.end for call in lookups(run))
    reopened = [call for call in run.calls("connect") if call.start >= first_answer]
    after_failure = reopened and any(call.error and call.end <= reopened[0].start for call in run.calls())
    assert run.measure("further connections", len(reopened)) == 0, (
        f"needless-connection: Your code caught NotFound{run.at.caught}{reopened[0].at}, and then connected again."
        if after_failure
        else f"needless-connection: Your code connected again{reopened[0].at}, though it had a connection that worked."
    )

    about = "one request, then the connection is dropped, then 5 more requests one after another"
    waves = [[Request("kettle")], *([Request(product, 3)] for product in named(5))]
    run = serve(submission, workload, about, waves, drops=[2.9], checked=1)
    replacements = [call for call in run.calls("connect") if call.start >= 2.9]
    pool_size = len(run.calls("connect")) - len(replacements)
    assert run.measure("connections after a drop", len(replacements)) <= max(2, pool_size), (
        f"needless-connection: After one drop, your code connected{replacements[-1].at} again and again."
    )
