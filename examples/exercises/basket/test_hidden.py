from shop.catalogue import Catalogue

PRICES = {"tea": 351, "rice": 227, "salt": 93, "oil": 619}


def total(submission, items):
    run = submission.call("total", Catalogue(PRICES), items, "EUR")
    assert run.result == sum(PRICES[item] for item in items)
    assert {call.arguments[0] for call in run.calls("price")} == set(items), "wrong-result: An item was not looked up."
    return run


def test_sum(submission):
    submission.for_each([[], ["tea"], ["salt", "oil", "salt"]], lambda items: total(submission, items))


def test_overlap(submission):
    assert total(submission, list(PRICES)).elapsed < 1.2


def test_once(submission):
    lookups = total(submission, ["tea", "rice", "tea"]).calls("price")
    assert len(lookups) == 2, f"repeated-work: An item was looked up again{lookups[-1].at}."


def test_convert(submission):
    assert submission.call("basket.rates.convert", 351, "GBP").result == 302
    assert submission.call("total", Catalogue(PRICES), ["salt"], "SEK").result == 1051
