COSTS = {"read": 0.1, "write": 0.1, "lock": 0.02}
STAGGER = 0.003  # well under the cost of a lock, and no sum of costs, so that nothing ties
MOST_OF_IT = 70_000  # every opening balance covers this once, and none covers it twice


def deposit(account, amount):
    return ["deposit", account, amount]


def transfer(source, target, amount):
    return ["transfer", source, target, amount]


def opening_balance(workload, account):
    return 100_000 + int(workload.secret(account)[-8:], 16) % 30_000


class Day:
    """One run of the bank. Opening balances are secrets that only a read gives out."""

    def __init__(self, submission, workload, orders, driver="together", moments=None):
        self.orders, self.driver, self.opening = orders, driver, {}
        for account in sorted({account for order in orders for account in order[1:-1]}):
            self.opening[account] = opening_balance(workload, account)
            for step, cost in COSTS.items():
                answer = self.opening[account] if step == "read" else 0
                workload.job(f"{step} {account}", cost, answer, cpu=False, noun=f"{account}: {step}")
        moments = moments or [position * STAGGER for position in range(len(orders))]
        timed = [[moment, *order] for moment, order in zip(moments, orders, strict=True)]
        self.run = submission.call("Bank", timed, driver=driver)
        result = self.run.result if isinstance(self.run.result, dict) else {}
        self.answers, self.balances = result.get("answers"), result.get("balances")
        self.writes = result.get("writes")
        assert isinstance(self.answers, list) and len(self.answers) == len(orders) and isinstance(self.balances, dict)

    def check(self, refused=()):
        """Fails unless all orders were carried out, but for the transfers at those positions."""
        expected = dict(self.opening)
        for position, (method, *accounts, amount) in enumerate(self.orders):
            due = position not in refused
            exact = due and method == "transfer" and amount == expected[accounts[0]]
            assert not exact or self.answers[position] is True, (
                "wrong-result: A transfer of exactly the source's balance did not return True."
            )
            assert method == "deposit" or self.answers[position] is due, (
                f"wrong-result: A transfer that the source {'could' if due else 'could not'} cover"
                f" did not return {due}."
            )
            if due:
                expected[accounts[-1]] += amount
                expected[accounts[0]] -= amount if method == "transfer" else 0
            elif self.driver == "one_by_one":
                self.check_unchanged(position, accounts, expected)
        self.check_balances(expected)

    def check_unchanged(self, position, accounts, expected):
        """To write back the balance that was there is no change."""
        writes = self.writes[position : position + 1] if isinstance(self.writes, list) else []
        assert writes and isinstance(writes[0], list), "wrong-result: The writes could not be checked."
        for role, account in zip(("source", "target"), accounts, strict=True):
            written = [write[1:] for write in writes[0] if isinstance(write, list) and write[:1] == [account]]
            undone = written[-1:] == [[expected[account]]] and any(each != written[-1] for each in written)
            assert not undone, (
                f"undone-write: A transfer that returned False changed the balance of its {role}, and then put it back."
            )

    def check_balances(self, expected):
        for account, due in expected.items():
            balance = self.balances.get(account, self.opening[account])
            assert isinstance(balance, int | float), f"wrong-result: The balance of {account} is not a number."
            difference = f"{abs(balance - due):g} too {'low' if balance < due else 'high'}"
            assert balance == due or not self.overwritten(account), (
                f"lost-update: Account {account} ended {difference}:"
                " a write was based on a balance that another thread had changed since it was read."
            )
            assert balance == due, f"wrong-result: Account {account} ended {difference}."
            assert due == self.opening[account] or (self.steps("read", account) and self.steps("write", account)), (
                f"wrong-result: Account {account} was not read and written through the ledger."
            )

    def steps(self, step, account):
        return [piece for piece in self.run.work if piece.key == f"{step} {account}" and piece.fate]

    def overwritten(self, account):
        """Whether two reads began with no finished write between them, and more than one write followed."""
        writes = self.steps("write", account)
        versions = [sum(write.end <= read.start for write in writes) for read in self.steps("read", account)]
        return self.driver == "together" and len(writes) > 1 and len(set(versions)) < len(versions)


def test_alone(submission, workload):
    orders = [deposit("a", 500), transfer("b", "a", MOST_OF_IT), transfer("b", "a", MOST_OF_IT), transfer("a", "b", 30)]
    everything = opening_balance(workload, "c")
    orders += [transfer("c", "a", everything + 1), transfer("c", "a", everything)]
    Day(submission, workload, orders, "one_by_one").check(refused=[2, 4])


def test_no_lost_update(submission, workload):
    # The deposits keep both accounts busy for as long as the transfer takes, in whatever order it works.
    deposits = [deposit("b", 10), deposit("a", 20), deposit("b", 40), deposit("a", 80), deposit("b", 160)]
    Day(submission, workload, [transfer("a", "b", 1000), *deposits]).check()


def test_independent(submission, workload):
    pairs = ["ab", "dc", "ef", "hg"]
    orders = [*(transfer(*pair, 1000) for pair in pairs), *(deposit(source, 10) for source, _ in pairs)]
    day = Day(submission, workload, orders)
    day.check()
    assert day.run.elapsed < 1.2, "serialised: Customers with no account in common waited for each other{at}."


def test_no_overdraft(submission, workload):
    day = Day(submission, workload, [transfer("b", "a", MOST_OF_IT), transfer("b", "c", MOST_OF_IT)])
    assert day.answers != [True, True], (
        "overdrawn: Two transfers from one account both went through, though it could cover only one."
    )
    day.check(refused=[1 if day.answers[0] is True else 0])


def test_no_deadlock(submission, workload):
    opposite = [transfer("a", "b", 100), transfer("b", "a", 30)]
    ring = [transfer("c", "d", 100), transfer("d", "e", 30), transfer("e", "c", 7)]
    Day(submission, workload, [*opposite, *ring]).check()
    # Locks of the student's own cost no time, so both transfers are made to queue for their first one.
    queued = [deposit("a", 1), deposit("b", 2), *opposite]
    Day(submission, workload, queued, moments=[0, 0.033, 0.067, 0.091]).check()


def test_same_account(submission, workload):
    day = Day(submission, workload, [transfer("a", "a", 100), deposit("a", 30)], "one_by_one")
    day.check_balances({"a": day.opening["a"] + 30})
