"""`grade ci` and a new batch know only today's stubs. After any change, an untouched copy would count as work."""

import hashlib

from grader.course.course import Course

RELEASED = {
    "ex1": "632d154d",
    "ex2": "aa016c51",
    "ex3": "2c19359a",
    "ex4": "af4c3060",
    "ex5": "a51858ef",
    "ex6": "1ca0cd78",
    "ex7": "19d00296",
    "ex8": "56ac5680",
    "ex9": "b27ff953",
    "ex10": "9b0a3dc9",
    "ex11": "9863e66f",
    "ex12": "e1eababd",
    "ex13": "18c08743",
    "ex14": "422b941d",
}


def test_a_released_stub_never_changes():
    digests = {id: hashlib.sha256(Course().exercise(id).stub).hexdigest()[:8] for id in RELEASED}
    assert digests == RELEASED
