CACHE_SIZE = 8
MISSING = "bad"


def serve(submission, workload, products, driver="one_by_one", cost=0.02, drops=None):
    """Each request comes from another user. Fails unless every page is right."""
    requests, pages = [], []
    for position, product in enumerate(products):
        user = f"user{position + 1}"
        description = workload.job(f"product {product}", cost, fails=product == MISSING, cpu=False, noun="query")
        basket = workload.job(f"basket {user}", cost, cpu=False, noun="query")
        requests.append({"user": user, "product": product, "drop_after": (drops or {}).get(position)})
        pages.append("NotFound" if product == MISSING else [f"Hello, {user}", description, basket])
    workload.job("connect", 0.2, cpu=False, noun="connect")
    run = submission.call("handle_request", requests, driver=driver)
    if isinstance(run.result, list):
        for request, page, expected in zip(requests, run.result, pages, strict=False):
            check_page(request["user"], page, expected, requests)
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


def named(count):
    return [f"item{number}" for number in range(count)]


def tries(run, prefix):
    return sum(piece.key.startswith(prefix) for piece in run.work)


def test_private(submission, workload):
    serve(submission, workload, ["kettle", "lamp", "kettle"], "together", cost=0.1)


def test_overlap(submission, workload):
    run = serve(submission, workload, named(10), "together", cost=0.2)
    kind = "sequential" if float(run.most_at_once) == 1 else "too-few-at-once"
    assert run.elapsed < 1.0, f"{kind}: The pages are right, but the requests waited for each other."


def test_after_failure(submission, workload):
    serve(submission, workload, ["kettle", MISSING, "kettle"])


def test_cached(submission, workload):
    products = [*named(CACHE_SIZE) * 2, "kettle", "kettle"]
    run = serve(submission, workload, products)
    lookups, needed = tries(run, "product"), len(set(products))
    assert run.measure("lookups", lookups) <= needed, (
        f"repeated-work: Descriptions were looked up {lookups} times, where {needed} would do."
    )


def test_bounded(submission, workload):
    # Newest first, so that whatever was kept is asked for before it can be pushed out.
    products = [*named(13), *reversed(named(13))]
    run = serve(submission, workload, products)
    kept = len(products) - tries(run, "product")
    assert run.measure("kept", kept) <= CACHE_SIZE, (
        f"unbounded-cache: After 13 different products, {kept} were still in memory, with room for {CACHE_SIZE}."
    )


def test_reconnect(submission, workload):
    serve(submission, workload, [*named(4), "item3"], cost=0.1, drops={1: 0, 2: 0.05, 4: 0})


def test_reuse(submission, workload):
    run = serve(submission, workload, ["kettle", "lamp", "kettle"])
    # The first request may open one for each of its queries, if it makes both at once.
    first_answer = min((piece.end for piece in run.work if piece.key != "connect"), default=0)
    reopened = sum(piece.key == "connect" and piece.start >= first_answer for piece in run.work)
    assert run.measure("further connections", reopened) == 0, (
        "needless-connection: Your code connected again, though it had a connection that worked."
    )
