from collections import Counter


class NoData(ValueError):
    pass


def mean(values):
    if not values:
        raise NoData("there are no values")
    return sum(values) / len(values)


def median(values):
    ordered = sorted(values)
    return mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])


def modes(values):
    counts = Counter(values)
    return {value for value, count in counts.items() if count == max(counts.values())}


def running_means(values):
    total = 0
    for count, value in enumerate(values, 1):
        total += value
        yield total / count


def report(values):
    print(f"n={len(values)} mean={mean(values):.2f}")
