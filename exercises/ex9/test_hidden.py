CACHE_SIZE = 8
MISSING = "bad"
SLOW = 0.3


def serve(submission, workload, products, together=(), cost=0.02, slow=(), drops=None, users=None, checked=None):
    """Fails unless every page is right, or the first `checked`.

    `together`, `drops` and `users` go by position. A request comes from a new user unless `users` names one.
    """
    requests, pages = [], []
    for position, product in enumerate(products):
        user = (users or {}).get(position, f"user{position + 1}")
        lookup = SLOW if product in slow else cost
        description = workload.job(f"product {product}", lookup, fails=product == MISSING, cpu=False, noun="query")
        basket = workload.job(f"basket {user}", cost, cpu=False, noun="query")
        timing = {"overlaps": position in together, "drop_after": (drops or {}).get(position)}
        requests.append({"user": user, "product": product, **timing})
        pages.append("NotFound" if product == MISSING else [f"Hello, {user}", description, basket])
    workload.job("connect", 0.2, cpu=False, noun="connect")
    run = submission.call("handle_request", requests, driver="in_waves")
    if isinstance(run.result, list):
        for request, page, expected in zip(requests, run.result, pages[:checked], strict=False):
            check_page(request["user"], page, expected, requests)
        if checked and run.result[:checked] == pages[:checked]:
            return run
    assert run.result == pages
    return run


def check_page(user, page, expected, requests):
    assert page != "ConnectionLost", (
        f"stale-connection: The request of {user} failed with ConnectionLost, though the database was up."
    )
    lines = [line for line in page if isinstance(line, str)] if isinstance(page, list) else []
    for other in (request["user"] for request in requests if request["user"] != user):
        assert not any(line.startswith(f"basket {other}-") for line in lines), (
            f"state-leak: The page for {user} shows the basket of {other}."
        )
        assert f"Hello, {other}" not in lines, f"state-leak: The page for {user} greets {other}."
    assert page == expected or expected != "NotFound", (
        "error-swallowed: A product did not exist, but NotFound did not reach the caller."
    )


def named(count, stem="item"):
    return [f"{stem}{number}" for number in range(count)]


def tries(run, prefix):
    return sum(piece.key.startswith(prefix) for piece in run.work)


def test_private(submission, workload):
    serve(submission, workload, ["kettle", "lamp", "kettle"], together=range(3), cost=0.1)


def test_overlap(submission, workload):
    run = serve(submission, workload, named(10), together=range(10), cost=0.2)
    kind = "sequential" if float(run.most_at_once) == 1 else "too-few-at-once"
    assert run.elapsed < 1.0, f"{kind}: The pages are right, but the requests waited for each other."


def test_after_failure(submission, workload):
    serve(submission, workload, ["kettle", MISSING, "kettle", MISSING])


def test_cached(submission, workload):
    products = [*named(CACHE_SIZE) * 2, "kettle", "kettle", "kettle"]
    regular = f"user{len(products) - 1}"
    run = serve(submission, workload, products, users={len(products) - 1: regular})
    lookups, needed = tries(run, "product"), len(set(products))
    assert run.measure("lookups", lookups) <= needed, (
        f"repeated-work: Descriptions were looked up {lookups} times, where {needed} would do."
    )
    assert tries(run, f"basket {regular}") >= 2, (
        f"stale-basket: {regular} came twice, and the second page showed the basket from the first visit."
    )


def test_bounded(submission, workload):
    # Newest first, so that whatever was kept is asked for before it can be pushed out.
    quiet, rush = named(CACHE_SIZE + 1), named(CACHE_SIZE + 1, "offer")
    before = [*quiet, *reversed(quiet)]
    together = range(len(before), len(before) + len(rush))
    run = serve(submission, workload, [*before, *rush, *reversed(rush)], together, slow=rush)
    kept = 2 * len(quiet) - tries(run, "product item")
    assert run.measure("kept", kept) <= CACHE_SIZE, (
        f"unbounded-cache: After {len(quiet)} products, all were still in memory, with room for {CACHE_SIZE}."
    )
    kept = 2 * len(rush) - tries(run, "product offer")
    assert run.measure("kept after overlap", kept) <= CACHE_SIZE, (
        f"overfilled-cache: The bound held for one request at a time. After {len(rush)} that overlapped,"
        f" all their products were still in memory, with room for {CACHE_SIZE}."
    )


def test_reconnect(submission, workload):
    # The last drop hits three requests at once.
    products = [*named(4), "item3", *named(3, "offer")]
    serve(submission, workload, products, together=range(5, 8), cost=0.1, drops={1: 0, 2: 0.05, 4: 0, 5: 0.05})


def test_reuse(submission, workload):
    # The pages after a failure or a drop belong to other checks.
    products = ["kettle", "lamp", "kettle", MISSING, "lamp", *named(2)]
    run = serve(submission, workload, products, slow=[MISSING], drops={5: 0}, checked=3)
    connects = [piece.start for piece in run.work if piece.key == "connect"]
    queries = [piece for piece in run.work if piece.key != "connect"]
    early_baskets = {f"basket user{number}" for number in range(1, 6)}
    dropped = max((piece.end for piece in queries if piece.key in early_baskets), default=0)
    failed = min((piece.end for piece in queries if piece.fate == "fails"), default=dropped)
    # The first request may open one for each of its queries, if it makes both at once.
    first_answer = min((piece.end for piece in queries), default=0)
    reopened = [start for start in connects if first_answer <= start < dropped]
    when = " after NotFound" if reopened and reopened[0] >= failed else ""
    assert run.measure("further connections", len(reopened)) == 0, (
        f"needless-connection: Your code connected again{when}, though it had a connection that worked."
    )
    # A pool may replace each connection that it had.
    replacements = sum(start >= dropped for start in connects)
    assert run.measure("connections after a drop", replacements) <= max(2, len(connects) - replacements), (
        f"needless-connection: After one drop, your code connected {replacements} times: it did not keep the new one."
    )
