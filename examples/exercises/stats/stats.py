"""Write a few functions of descriptive statistics, without the `statistics` module.

- `mean(values)` and `median(values)` raise `NoData` if there are no values. They leave the list as it is.
- `modes(values)` gives the set of the most common values.
- `running_means(values)` is a generator: the mean of the first value, of the first two, and so on.
- `report(values)` prints a line such as `n=3 mean=2.00`.
"""


class NoData(ValueError):
    pass


def mean(values):
    raise NotImplementedError


def median(values):
    raise NotImplementedError


def modes(values):
    raise NotImplementedError


def running_means(values):
    raise NotImplementedError


def report(values):
    raise NotImplementedError
