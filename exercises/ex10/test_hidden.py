import random
from typing import NamedTuple

from grader.suite import greedy_seconds


class Card(NamedTuple):
    costs: list[float]  # of each photo's upload
    limit: int
    failing: tuple[int, ...] = ()
    name: str = "photo"
    read_seconds: float = 0.001
    last_is_a_copy: bool = False  # of the first photo

    def __str__(self):
        times = [f"{cost:g}{' (fails)' * (at in self.failing)}" for at, cost in enumerate(self.costs)]
        each = f"{times[0]} s each" if len(set(times)) == 1 < len(times) else f"{', '.join(times)} s"
        uploads = f", whose uploads take {each}" if times else ""
        copy = "; the last photo equals the first" * self.last_is_a_copy
        return f"upload_all(<{len(times)} photo{'s' * (len(times) != 1)}>, {self.limit}){uploads}{copy}"


def random_card(count, limit, name):
    chance = random.Random(count)
    return Card([chance.choice([0, 0.03, 0.07, 0.15]) for _ in range(count)], limit, name=name)


# Rounds, fixed shares and a window that waits for its oldest upload all take much longer on these.
UNEVEN = Card([1.9, 0.13, 0.21, 0.11, 0.17, 0.12, 0.19, 0.14, 0.1, 0.22, 0.15, 0.11, 1, 0.18, 0.12, 0.4, 0.16, 0.13], 3)
# Two reads, and then the ends of two uploads, fall in the same moment, so that threads can race there.
TIED = Card([0.1, 0.1, 0.05], 2, read_seconds=0)
SINGLE_FILE = Card([0.1] * 5, 1)
FIRST_FAILS = Card([0.1, 0.23, 0.07, 0.11], 2, failing=(0,))  # and all that follow it succeed
# One process makes these calls in turn. Each must forget the photos and the limit of the one before.
SERIES = [random_card(4, 4, "first"), random_card(3, 2, "second"), random_card(1, 3, "third"), Card([], 2)]


def stage(workload, card):
    """Returns the place of the first photo, and the links. Nothing can be uploaded before it is read."""
    names = [f"{card.name}{number}" for number in range(1, len(card.costs) + 1)]
    places, links = [*(workload.secret(f"place-of-{name}") for name in names), ""], []
    if card.last_is_a_copy:
        names[-1] = names[0]
    for at, (name, cost) in enumerate(zip(names, card.costs, strict=True)):
        photo, link = workload.secret(name), workload.secret(f"link-to-{name}")
        links.append(workload.job(photo, cost, link, fails=at in card.failing, cpu=False, noun="upload"))
    for at, name in enumerate(names):
        workload.job(
            f"read {places[at]}", card.read_seconds, [workload.secret(name), places[at + 1]], cpu=False, noun="read"
        )
    return places[0], links


def upload(submission, workload, card):
    place, links = stage(workload, card)
    run = submission.call("upload_all", place, card.limit, driver="one_card", about=str(card))
    run.name_rows(lambda call: "reads" if call.operation == "read" else None)
    if not card.failing:
        assert run.result == links
    return run


def upload_series(submission, workload):
    places, links = zip(*(stage(workload, card) for card in SERIES), strict=True)
    cards = [(place, card.limit) for place, card in zip(places, SERIES, strict=True)]
    run = submission.call("upload_all", cards, driver="card_after_card", about="; then ".join(map(str, SERIES)))
    run.name_rows(lambda call: "reads" if call.operation == "read" else None)
    assert isinstance(run.result, list) and len(run.result) == len(SERIES)
    for number, (result, expected) in enumerate(zip(run.result, links, strict=True), 1):
        items = result if isinstance(result, list) else []
        kind = "wrong-order" if items and sorted(map(str, items)) == sorted(expected) else "wrong-result"
        kind = "left-over" if number > 1 and links[0][-1] in items else kind
        assert result == expected, f"{kind}: Call {number} of {len(SERIES)} returned the wrong list{run.at.returned}."
    return run


def peak(calls, begins, ended):
    """The most that had begun and not yet ended, and the call with which that was reached."""
    counts = [number - sum(end <= begins(call) for end in ended) for number, call in enumerate(calls, 1)]
    return (max(counts), calls[counts.index(max(counts))]) if counts else (0, None)


def uploads_at_once(run, card):
    uploads = [call for call in run.calls("upload") if call.key.startswith(card.name) and call.end > call.start]
    return peak(uploads, lambda call: call.start, [call.end for call in uploads])


def check_limit(run, card):
    at_once, call = uploads_at_once(run, card)
    assert run.measure("at once", at_once) <= card.limit, (
        f"too-many-at-once: An upload started{call.at}, and then {at_once} ran at once, with a limit of {card.limit}."
    )


def check_time(run, card, allowed):
    at_once, _ = uploads_at_once(run, card)
    if at_once == 1 and float(run.longest_stall) > 0.1:
        cause = ""  # the general rule names the call that blocked the loop
    elif at_once == 1:
        cause = "sequential: The uploads ran one after another: your code waited{at} for each to end."
    elif at_once < card.limit:
        cause = (
            f"too-few-at-once: Only {at_once} of {card.limit} slots were used: the rest was held back{run.at.limited}."
        )
    else:
        cause = "idle-slot: There was room for another upload, and photos were left, while your code waited{at}."
    assert run.elapsed < round(allowed, 2), cause


def test_order(submission, workload):
    def check(card):
        assert upload(submission, workload, card).repeats == 0

    submission.for_each([Card([], 3), TIED, SINGLE_FILE, UNEVEN], check)
    assert upload_series(submission, workload).repeats == 0
    upload(submission, workload, Card([0.1, 0.23, 0.1], 3, last_is_a_copy=True))  # it may be uploaded once or twice

    def check_after_a_failure(card):
        run = upload(submission, workload, card)
        if run.raised():  # or else another check says what is wrong
            assert run.repeats == 0

    submission.for_each([FIRST_FAILS], check_after_a_failure)


def test_limit(submission, workload):
    def check_series(_):
        run = upload_series(submission, workload)
        for card in SERIES:
            check_limit(run, card)

    submission.for_each([TIED, SINGLE_FILE], lambda card: check_limit(upload(submission, workload, card), card))
    submission.for_each([SERIES], check_series)
    run = upload(submission, workload, UNEVEN)
    check_limit(run, UNEVEN)
    check_time(run, UNEVEN, sum(UNEVEN.costs) * 0.95)


def test_busy(submission, workload):
    run = upload(submission, workload, UNEVEN)
    check_limit(run, UNEVEN)
    check_time(run, UNEVEN, greedy_seconds(UNEVEN.costs, UNEVEN.limit) * 1.1)


def test_wide(submission, workload):
    card = Card([0.4] * 24, 12)
    run = upload(submission, workload, card)
    check_limit(run, card)
    check_time(run, card, 1.0)


def test_read_ahead(submission, workload):
    def check(card):
        run = upload(submission, workload, card)
        held, read = peak(run.calls("read"), lambda call: call.end, [call.end for call in run.calls("upload")])
        assert run.measure("in memory", held) <= 3 * card.limit, (
            f"read-ahead: Your code{run.at.queue}{read.at} let {held} photos be in memory, read but not yet uploaded."
        )

    submission.for_each([SINGLE_FILE], check)
    check(UNEVEN)


def test_error(submission, workload):
    def check(card):
        assert upload(submission, workload, card).raised()

    cards = [
        Card([0.1], 2, failing=(0,)),
        Card([0.1, 0.13, 0.17], 2, failing=(2,)),  # when there is nothing left to read
        FIRST_FAILS,
        # The last photo just fits into a queue of one or two, and then the only worker dies.
        *(Card([0.1] * count, 1, failing=tuple(range(count))) for count in (2, 3)),
        # As many failures as slots, with photos to spare: enough to stop a producer whose workers have died.
        Card([0.1, 0.13, 0.17, *[0.11] * 7], 2, failing=(1, 2)),
        # More failures than photos may be in memory, so any kind of slot that a failure keeps runs out.
        Card([0.1] * 7, 1, failing=tuple(range(7))),
    ]
    submission.for_each(cards, check)

    cards = [Card([0.1], 1, failing=(0,), name="first"), Card([0.1, 0.13], 1, name="second")]
    places, links = zip(*(stage(workload, card) for card in cards), strict=True)
    about = "; then ".join(map(str, cards))
    run = submission.call("upload_all", [(place, 1) for place in places], driver="after_a_failure", about=about)
    run.name_rows(lambda call: "reads" if call.operation == "read" else None)
    assert run.result == links[1]
