from itertools import count, islice

import pytest
from stats import NoData, mean, median, modes, report, running_means


def test_mean():
    assert mean([0.1, 0.2]) == pytest.approx(0.15)


@pytest.mark.parametrize(("values", "middle"), [([3, 1, 2], 2), ([4, 1, 3, 2], 2.5)], ids=["odd", "even"])
def test_median(values, middle):
    assert median(values) == middle


def test_median_leaves_the_list_alone():
    values = [3, 1, 2]
    median(values)
    assert values == [3, 1, 2]


@pytest.mark.parametrize("function", [mean, median])
def test_no_values(function):
    with pytest.raises(NoData):
        function([])


def test_modes():
    assert modes([1, 1, 2, 3, 3]) == {1, 3}


def test_running_means_of_an_endless_stream():
    assert list(islice(running_means(count(1)), 3)) == [1, 1.5, 2]


def test_report(capsys):
    report([1, 2, 3])
    assert capsys.readouterr().out == "n=3 mean=2.00\n"
