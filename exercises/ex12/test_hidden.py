import random
import time
from itertools import permutations
from typing import NamedTuple

from ledger import Storage

# These two names tie when they are sorted by length, by number, by their letters or without case. Under the grader's
# hash seed they also collide in a table, so the sets {X, Y} and {Y, X} differ in order.
X, Y = "nN-541", "Nn-541"
OPENING = dict(zip([*"abcdefgh", X, Y], range(100, 1100, 100), strict=True))
CALLER = "0"  # the thread of the last order; it starts "0.1", "0.2" and so on for the others
NEXT = None  # in place of a moment: when the order before it has ended


class Order(NamedTuple):
    moment: float | None
    method: str
    accounts: list[str]
    amount: int

    def __str__(self):
        return f"{self.method}({', '.join(map(repr, [*self.accounts, self.amount]))})"


class SlowOnce(Storage):
    """Its first write keeps an account busy for as long as a queue of customers would."""

    delay = 3.3

    def write(self, account, balance):
        delay, self.delay = self.delay, 0
        time.sleep(delay)
        super().write(account, balance)


def deposit(account, amount, at=0):
    return Order(at, "deposit", [account], amount)


def transfer(source, target, amount, at=0):
    return Order(at, "transfer", [source, target], amount)


def describe(orders):
    accounts = sorted({account for order in orders for account in order.accounts})
    timed, text = any(order.moment for order in orders), ""
    for order in orders:
        start = f" | at {order.moment:g} s " if timed and order.moment is not NEXT else " | "
        text += f", then {order}" if order.moment is NEXT else f"{start}{order}"
    together = "at the same time " * (not timed and orders[-1].moment is not NEXT)
    return f"With {', '.join(f'{account}={OPENING[account]}' for account in accounts)}: {together}{text[3:]}"


def model(orders, positions):
    """Which transfers go through, by position, if the orders are carried out one by one."""
    balances, answers = dict(OPENING), {}
    for position in positions:
        _, method, accounts, amount = orders[position]
        if method == "deposit":
            balances[accounts[0]] += amount
        elif accounts[0] != accounts[1]:
            answers[position] = balances[accounts[0]] >= amount
            balances[accounts[0]] -= amount * answers[position]
            balances[accounts[1]] += amount * answers[position]
    return answers, balances


def serve(submission, workload, orders, storage_class=Storage):
    """Fails unless the answers and the balances are those of some sequence of the orders."""
    storage = workload.service(storage_class(dict(OPENING)))
    about = describe(orders) + ". The first write takes 3.4 s" * (storage_class is SlowOnce)
    run = submission.call("Bank", orders, driver="customers", about=about)
    threads = [*(f"0.{number}" for number in range(1, len(orders))), CALLER]
    run.name_rows(lambda call: str(orders[threads.index(call.thread)]) if call.thread in threads else None)
    answers = run.result
    assert isinstance(answers, dict) and len(answers) == len(orders), "wrong-result: A customer got no answer."

    positions = range(len(orders))
    # Longer cases are in sequence, or have the same outcome in any.
    outcomes = [model(orders, each) for each in (permutations(positions) if len(orders) == 2 else [positions])]
    due, balances = max(outcomes, key=lambda outcome: sum(answers.get(at) is each for at, each in outcome[0].items()))
    for position, expected in due.items():
        check_answer(run, orders[position], threads[position], answers.get(position), expected)
    changed = {name for at in positions if due.get(at, True) for name in orders[at].accounts}
    for account, balance in balances.items():
        check_balance(run, account, storage.balances[account], balance)
        if account not in changed:
            check_untouched(run, account)
    return run


def calls_on(run, account, *operations):
    return [call for call in run.calls(*operations) if call.arguments[0] == account]


def check_answer(run, order, thread, answer, expected):
    source = order.accounts[0]
    reads = [call for call in calls_on(run, source, "read") if call.thread == thread]
    if answer is True and not expected and order.moment is not NEXT and order.amount <= OPENING[source]:
        debit = "".join(call.at for call in calls_on(run, source, "write")[-1:])
        raise AssertionError(
            f"overdrawn: Two transfers both took money from {source}{debit}, though it could cover only one."
        )
    clue = f" It had read a balance of {reads[0].result}{reads[0].at}." if reads else ""
    if not reads and thread == CALLER and order.moment:
        clue = " It had waited{at}, and had not read the balance."
    assert answer is expected, f"wrong-result: {order} did not return {expected}.{clue}"


def check_balance(run, account, balance, due):
    if balance == due:
        assert due == OPENING[account] or calls_on(run, account, "read"), (
            f"wrong-result: Account {account} was written without being read."
        )
        return
    reads, writes = calls_on(run, account, "read"), calls_on(run, account, "write")
    for position, write in enumerate(writes):
        # A write is based on its thread's latest read, or else on the latest of any thread.
        earlier = [read for read in reads if read.end <= write.start]
        basis = [read for read in earlier if read.thread == write.thread] or earlier
        others = [each for each in writes[:position] if each.thread != write.thread]
        assert not (basis and any(each.end > basis[-1].start for each in others)) or balance == due, (
            f"lost-update: An update of account {account} was lost{write.at}, so it ended with {balance}, not {due}."
        )
    last = f" It was last written{writes[-1].at}." if writes else " It was never written."
    assert balance == due, f"wrong-result: Account {account} ended with the wrong balance.{last}"


def check_untouched(run, account):
    """To write back the balance that was there is no change."""
    for write in calls_on(run, account, "write"):
        assert write.arguments[1] == OPENING[account], (
            f"undone-write: A transfer that returned False changed account {account}{write.at}, and then put it back."
        )


def random_sequence(count):
    """Each transfer asks for the source's whole balance, for one cent more, or for half of it."""
    chance, orders = random.Random(12), [deposit("c", 5)]
    for _ in range(count):
        source, target = chance.sample("abc", 2)
        balance = model(orders, range(len(orders)))[1][source]
        orders.append(transfer(source, target, chance.choice([balance, balance + 1, balance // 2]) or 1, NEXT))
    return orders


def test_alone(submission, workload):
    refused = [transfer("a", "b", 101), transfer("b", "a", 201, NEXT)]
    emptied = [transfer("d", "c", 400, NEXT), transfer("d", "c", 1, NEXT), deposit("d", 30, NEXT)]
    submission.for_each([refused + emptied, random_sequence(6)], lambda orders: serve(submission, workload, orders))


def test_no_lost_update(submission, workload):
    def check(orders):
        run = serve(submission, workload, orders)
        assert int(run.most_threads) > 1, "wrong-result: Your code kept the customers' threads from running."

    # These keep both accounts busy for as long as a transfer takes, in whatever order it works.
    busy = [deposit("a", 1, 0.003), deposit("a", 2, NEXT), deposit("b", 4, 0.033), deposit("b", 8, NEXT)]
    cases = [
        [deposit("a", 10), deposit("a", 20)],
        [transfer("a", "b", 50), deposit("a", 10)],
        [transfer("a", "c", 50), transfer("b", "c", 70)],
        [transfer("a", "b", 50), transfer("c", "d", 70), deposit("a", 10, 0.053)],
        # The third comes when the first has left and the second is at work.
        [deposit("a", 10), deposit("a", 20), deposit("a", 40, 0.25)],
        # The second comes just as the first leaves, and the third soon after.
        [deposit("a", 10), deposit("a", 20, 0.2), deposit("a", 40, 0.25)],
        # One comes just as another, who had to wait, is woken.
        [deposit("a", 10), deposit("a", 20, NEXT), deposit("a", 40, 0.05)],
        [transfer("a", "b", 50), *busy],
    ]
    submission.for_each(cases, check)


def test_independent(submission, workload):
    pairs = ["ab", "dc", "ef", "hg"]
    transfers, deposits = [transfer(*pair, 50) for pair in pairs], [deposit(source, 10) for source, _ in pairs]

    def check(orders):
        run = serve(submission, workload, [order._replace(moment=at * 0.003) for at, order in enumerate(orders)])
        assert run.elapsed < 1.2, "serialised: Customers with no account in common waited for each other{at}."

    check([*transfers, *deposits])
    # The transfer that has waited longest is not the first whose account becomes free.
    submission.for_each([[*deposits, *transfers[1:], transfers[0]]], check)


def test_no_overdraft(submission, workload):
    serve(submission, workload, [transfer("b", "a", 150), transfer("b", "c", 150)])


def test_no_deadlock(submission, workload):
    # The first transfer queues behind a deposit, so that the others can take their first locks.
    ring = [deposit("a", 1), transfer("a", "b", 50, 0.033), transfer("c", "a", 8, 0.067), transfer("b", "c", 30, 0.101)]
    cases = [
        ([transfer("a", "b", 50), transfer("b", "a", 30)], Storage),
        ([transfer(X, Y, 50), transfer(Y, X, 30)], Storage),
        ([deposit("b", 1), deposit("a", 2, 0.107), transfer("b", "a", 50, 0.053)], SlowOnce),
        (ring, Storage),
    ]
    submission.for_each(cases, lambda case: serve(submission, workload, *case))


def test_same_account(submission, workload):
    cases = [
        [transfer(X, X, 50), transfer(X, X, 5000, NEXT), deposit(X, 30, NEXT)],
        [transfer("a", "a", 50), deposit("a", 10, 0.033)],
    ]
    submission.for_each(cases, lambda orders: serve(submission, workload, orders))
