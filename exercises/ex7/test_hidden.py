from typing import NamedTuple


class Order(NamedTuple):
    """What its calls cost, and which of them fail."""

    address: float = 0.6
    # The slowest parcel has the quickest rate, so that waiting for all the parcels first costs time.
    parcels: tuple = (0.2, 1.4, 0.75)
    rates: tuple = (1.4, 0.3, 0.5)
    items: tuple = ("book", "lamp", "sofa")
    customer: str = "ada"
    failing: tuple = ()  # the customer, an item, or "rate of" an item

    @property
    def about(self):
        parts = [f"quote({self.customer!r}, {list(self.items)})", f"the address takes {self.address:g} s"]
        for name, costs in (("parcels", self.parcels), ("rates", self.rates)):
            parts += [f"{name} {', '.join(f'{cost:g}' for cost in costs)} s"] if 0 < len(costs) <= 3 else []
        return "; ".join(parts + [f"{name} fails" for name in self.failing])


def stage(workload, order):
    """Returns the rates. A rate can be asked for only with the secret answers of both of its loads."""

    def job(name, key, cost, noun):
        return workload.job(key, cost, workload.secret(f"{noun} {name}"), name in order.failing, cpu=False, noun=noun)

    address, rates = job(order.customer, order.customer, order.address, "address"), []
    for item, load_cost, rate_cost in zip(order.items, order.parcels, order.rates, strict=True):
        parcel, rate = job(item, item, load_cost, "parcel"), workload.secret(f"{item} to {order.customer}")
        fails = f"rate of {item}" in order.failing
        rates.append(workload.job(f"{parcel} to {address}", rate_cost, rate, fails, cpu=False, noun="rate"))
    return rates


def row_of(call):
    """Such as "address of ada", "parcel of book" and "rate of book"."""
    return f"{call.operation} of {call.key.removeprefix('parcel ').partition('-')[0]}"


def call_quote(submission, order, on_loop=False):
    run = submission.call(
        "quote", order.customer, list(order.items), driver="awaited", on_loop=on_loop, about=order.about
    )
    run.name_rows(row_of)
    return run


def quote(submission, workload, order, on_loop=False):
    rates = stage(workload, order)
    run = call_quote(submission, order, on_loop=on_loop)
    assert run.result == rates
    return run


def repeat(run):
    first = {call.key: call for call in reversed(run.calls())}
    again = next((call for call in run.calls() if call is not first[call.key]), None)
    return f"repeated-work: Your code asked for the {row_of(again)} again{again.at}." if again else ""


def why_slow(run):
    """Above all, the call that was kept waiting longest. The general rules explain a blocked loop."""
    if float(run.longest_stall) > 0.1 or repeat(run):
        return repeat(run)
    if float(run.most_at_once) <= 1:
        return f"sequential: The calls ran one after another: your code waited{run.at.limited} for each to end."
    loaded = {call.result: call.end for call in run.calls("address", "parcel")}

    def ready(call):
        return max(loaded.get(part, 0) for part in call.key.split(" to "))

    call = max(run.calls(), key=lambda call: call.start - ready(call))
    if call.start - ready(call) < 0.05:
        return "needless-wait: Every call started on time, but the result came late: your code waited{at}."
    return (
        f"late-start: The call for the {row_of(call)} could start at {ready(call):.2f} s,"
        f" but your code waited{run.at.waiting(ready(call), call.start)}{call.at} until {call.start:.2f} s."
    )


def test_order(submission, workload):
    def check(order):
        run = quote(submission, workload, order)
        assert run.repeats == 0, repeat(run)

    # More items than a usual pool has threads, and each is ready sooner than the one before.
    costs = tuple(round(1 - 0.0217 * number, 4) for number in range(33))
    many = Order(0.31, costs, tuple(cost * 1.03 for cost in costs), tuple(f"box{number}" for number in range(33)))
    ties = Order(0.3, (0.5, 0.5), (0.5, 0.5), ("book", "lamp"))
    submission.for_each([Order(), Order(0.6, (), (), ()), ties, many], check)

    # An item that comes twice may be looked up once or twice.
    orders = [
        Order(0.6, (0.2,), (0.5,), ("book",)),
        Order(0.3, (0.45, 0.2), (0.1, 0.7), ("lamp", "book"), "bob"),
        Order(0.1, (0.2, 0.45, 0.2), (0.4, 0.3, 0.4), ("book", "lamp", "book"), "cy"),
    ]
    rates = [stage(workload, order) for order in orders]
    calls = [[order.customer, list(order.items)] for order in orders]
    about = "{} overlaps with {}; then {}".format(*(f"quote({customer!r}, {items})" for customer, items in calls))
    run = submission.call("quote", calls[:2], calls[2:], driver="in_waves", about=about)
    run.name_rows(row_of)
    assert run.result == rates, (
        f"wrong-result: A quote returned{run.at.returned} other rates than those for its customer and items."
    )


def test_future(submission, workload):
    parcels = [f"parcel {number}" for number in range(1, 13)]

    def stage_rates(parcels, costs):
        return [
            workload.job(f"{parcel} to home", cost, workload.secret(f"rate of {parcel}"), cpu=False, noun="rate")
            for parcel, cost in zip(parcels, costs, strict=True)
        ]

    rates = stage_rates(parcels, [0.5 - 0.005 * number for number in range(11)] + [0.05])
    about = "12 calls of get_rate at once; the last rate takes 0.05 s, and the others about 0.5 s"
    calls = [["home", parcel] for parcel in [parcels[1], *parcels[1:]]]
    run = submission.call("get_rate", calls, driver="in_waves", about=f"{about}; the first two calls are equal")
    assert run.result == [rates[1], *rates[1:]]
    assert run.elapsed < 0.7
    assert run.wakeups <= 3

    seconds = stage_rates(rates, [0.001] * 12)
    run = submission.call("get_rate", "home", parcels, driver="twice_each", about=about)
    run.name_rows(lambda call: None if call.result in rates else "")
    assert run.result == seconds
    asked = {call.key: call.start for call in run.calls()}
    came, given = max(
        ((call.end, asked[f"{call.result} to home"]) for call in run.calls() if call.result in rates),
        key=lambda times: times[1] - times[0],
    )
    assert run.measure("longest delay", given - came, "s") <= 0.1, (
        f"needless-wait: A rate came at {came:.2f} s, but get_rate waited{run.at.waiting(came, given)}"
        f" until {given:.2f} s."
    )


def test_overlap(submission, workload):
    run = quote(submission, workload, Order())
    cause = why_slow(run)
    assert run.elapsed < 4.8, cause


def test_critical_path(submission, workload):
    def check(order):
        path = max(max(order.address, load) + rate for load, rate in zip(order.parcels, order.rates, strict=True))
        run = quote(submission, workload, order)
        cause = why_slow(run)
        assert run.elapsed <= round(path * 1.1, 3), cause

    def all_critical(address, *parcels):
        """Every chain takes about 2 s, so that no call can start late unseen."""
        rates = (round(2 - max(address, load) - 0.01 * at, 2) for at, load in enumerate(parcels))
        return Order(address, parcels, tuple(rates))

    check(Order())
    submission.for_each([all_critical(0.4, 1.5, 0.9, 0.3), all_critical(1.3, 1.0, 1.1, 1.2)], check)


def test_responsive(submission, workload):
    def check(order):
        stage(workload, order)
        run = call_quote(submission, order, on_loop=True)
        run.raised()  # whether it should have is another check's question
        assert run.longest_stall <= 0.1

    assert quote(submission, workload, Order(), on_loop=True).longest_stall <= 0.1
    # Each fails while another load is under way.
    submission.for_each([Order(failing=("book",)), Order(failing=("rate of book",), rates=(0.1, 0.3, 0.5))], check)


def check_errors(submission, workload, orders):
    def check(order):
        stage(workload, order)
        assert call_quote(submission, order).raised(ValueError, in_group=True)

    submission.for_each(orders, check)


def test_load_error(submission, workload):
    # Where the failure comes last, nothing else can wake the loop.
    last = [Order(failing=("ada",), address=1.5), Order(failing=("lamp",), rates=(0.1, 0.3, 0.2))]
    check_errors(submission, workload, [Order(failing=("book", "sofa")), *last])

    # With no items, a quote may skip the address, or return before its load has failed.
    order = Order(0.6, (), (), (), failing=("ada",))
    stage(workload, order)
    run = call_quote(submission, order)
    if not run.raised(ValueError, in_group=True):
        assert run.result == []
        assert not any(call.fate == "fails" and call.end <= float(run.elapsed) for call in run.calls()), (
            f"error-swallowed: Your code waited until the load of the address failed, and then{run.at.caught}"
            f"{run.at.returned} returned an empty list."
        )

    order = Order(0.3, (0.2,), (0.5,), ("book",))
    rates = stage(workload, order)
    for key, noun in (("ada", "address"), ("book", "parcel")):
        workload.job(key, 0.2, workload.secret(f"{noun} {key}"), setbacks=[(0.2, "fails")], cpu=False, noun=noun)
    about = "quote('ada', ['book']), again and again; the first load of the address fails, and the first of the parcel"
    run = submission.call("quote", "ada", ["book"], driver="after_failures", about=about)
    run.name_rows(row_of)
    assert run.result == rates


def test_rate_error(submission, workload):
    workload.job("book to home", 0.5, fails=True, cpu=False, noun="rate")
    about = "get_rate('home', 'book'); the carrier passes a ValueError to the callback"
    assert submission.call("get_rate", "home", "book", driver="awaited", about=about).raised(ValueError, in_group=True)
    failing = [("rate of book",), ("rate of sofa", "rate of lamp")]
    check_errors(submission, workload, [Order(failing=each) for each in failing])
