from typing import NamedTuple

# The slowest parcel has the quickest rate, so that waiting for all the parcels first costs time.
ADDRESS, PARCELS, RATES = 0.6, [0.2, 1.4, 0.75], [1.4, 0.3, 0.5]
CRITICAL_PATH = 2.0


class Order(NamedTuple):
    customer: str
    items: list[str]
    questions: list[str]  # what the carrier is asked
    rates: list[str]


def stage(workload, bad_load=None, bad_rate=None):
    """A rate can be asked for only with the secret answers of both of its loads."""
    order = Order("ada", ["book", "lamp", "sofa"], [], [])
    address = workload.job(order.customer, ADDRESS, fails=order.customer == bad_load, cpu=False, noun="address")
    for item, load_cost, rate_cost in zip(order.items, PARCELS, RATES, strict=True):
        parcel = workload.job(item, load_cost, fails=item == bad_load, cpu=False, noun="parcel")
        order.questions.append(question := f"{parcel} to {address}")
        rate = workload.secret(f"rate of {item}")
        order.rates.append(workload.job(question, rate_cost, rate, fails=item == bad_rate, cpu=False, noun="rate"))
    return order


def quote(submission, workload):
    order = stage(workload)
    run = submission.call("quote", order.customer, order.items, driver="on_the_loop")
    assert run.result == order.rates
    return order, run


def late_start(order, run):
    """The call that was kept waiting longest, unless the general rules know a plainer cause."""
    if float(run.longest_stall) > 0.1 or float(run.most_at_once) <= 1 or float(run.repeats):
        return ""
    start, end = {piece.key: piece.start for piece in run.work}, {piece.key: piece.end for piece in run.work}
    calls = [("load_address", 0, start.get(order.customer, 0))]
    for number, (item, question) in enumerate(zip(order.items, order.questions, strict=True), 1):
        loaded = max(end.get(order.customer, 0), end.get(item, 0))
        calls.append((f"load_parcel for item {number}", 0, start.get(item, 0)))
        calls.append((f"request_rate for item {number}", loaded, start.get(question, 0)))
    name, could, did = max(calls, key=lambda call: call[2] - call[1])
    if did - could < 0.05:
        return "needless-wait: Every call started on time, but the result came late: your code waited{at}."
    return f"late-start: {name} had all that it needs at {could:.2f} s, but started at {did:.2f} s."


def test_order(submission, workload):
    _, run = quote(submission, workload)
    assert run.repeats == 0


def test_future(submission, workload):
    parcels = [f"parcel {number}" for number in range(1, 13)]
    rates = [workload.job(f"{parcel} to home", 0.4, cpu=False, noun="rate") for parcel in parcels[:-1]]
    rates.append(workload.job(f"{parcels[-1]} to home", 0.5, cpu=False, noun="rate"))
    run = submission.call("get_rate", "home", parcels, driver="all_at_once")
    assert run.result == rates
    assert run.elapsed < 0.7
    assert run.wakeups <= 3


def test_overlap(submission, workload):
    order, run = quote(submission, workload)
    cause = late_start(order, run)
    assert run.elapsed < 4.8, cause


def test_critical_path(submission, workload):
    order, run = quote(submission, workload)
    cause = late_start(order, run)
    assert run.elapsed <= CRITICAL_PATH * 1.1, cause


def test_responsive(submission, workload):
    _, run = quote(submission, workload)
    assert run.longest_stall <= 0.1


def test_load_error(submission, workload):
    for bad_load in ("book", "ada"):
        order = stage(workload, bad_load)
        run = submission.call("quote", order.customer, order.items, driver="on_the_loop")
        assert run.raised(ValueError)


def test_rate_error(submission, workload):
    order = stage(workload, bad_rate="book")
    run = submission.call("quote", order.customer, order.items, driver="on_the_loop")
    assert run.raised(ValueError)
