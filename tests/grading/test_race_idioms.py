"""Ways to write a race. Two threads each run the middle part, and in some order the last part is then false."""

import textwrap

import pytest

from tests.calling import result_of

IDIOMS = {
    "setattr": ("class A:\n    n = 0\na = A()", "setattr(a, 'n', getattr(a, 'n') + 1)", "a.n == 2"),
    "a set as an argument": (
        "s = set()\no = []",
        "if {1}.isdisjoint(s):\n    s.add(1)\n    o.append(1)",
        "len(o) == 1",
    ),
    "subset": ("s = set()\no = []", "if not {1} <= s:\n    s.add(1)\n    o.append(1)", "len(o) == 1"),
    "bisect": ("h = []", "i = bisect.bisect(h, k)\nh.insert(i, k)", "h == [0, 1]"),
    "UserDict": ("d = collections.UserDict(n=0)", "d['n'] += 1", "d['n'] == 2"),
    "ChainMap": ("d = collections.ChainMap({'n': 0})", "d['n'] += 1", "d['n'] == 2"),
    "a cached object": (
        "class A:\n    def __init__(self): self.lock = threading.Lock()\n"
        "@functools.cache\ndef f(n): return A()\no = []",
        "o.append(f(1))",
        "o[0] is o[1]",
    ),
    "operator": ("d = {'n': 0}", "operator.setitem(d, 'n', operator.getitem(d, 'n') + 1)", "d['n'] == 2"),
    "KeyError": ("d = {}", "try:\n    l = d[1]\nexcept KeyError:\n    l = d[1] = []\nl.append(1)", "len(d[1]) == 2"),
    "property": (
        "class A:\n    _n = 0\n    n = property(lambda self: self._n, lambda self, n: setattr(self, '_n', n))\na = A()",
        "a.n += 1",
        "a.n == 2",
    ),
    "Queue.empty": (
        "q = queue.Queue()\nq.put(1)\no = []",
        "if not q.empty():\n    o.append(q.get(timeout=1))\no.append(0)",
        "len(o) == 3",
    ),
    "event": ("e = threading.Event()\no = []", "if not e.is_set():\n    e.set()\n    o.append(1)", "len(o) == 1"),
    "__missing__": (
        "class D(dict):\n    def __missing__(s, k):\n        v = s[k] = []\n        return v\nd = D()",
        "d[1].append(1)",
        "len(d[1]) == 2",
    ),
    "match": ("s = []\no = []", "match s:\n    case []:\n        s.append(1)\n        o.append(1)", "len(o) == 1"),
    "slice": ("a = []", "a[:] = [*a, 1]", "len(a) == 2"),
}
PROGRAM = """\
import bisect, collections, functools, operator, queue, threading
{}
def work(k):
{}
def main():
    threads = [threading.Thread(target=work, args=[k]) for k in (0, 1)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return {}
"""


@pytest.mark.parametrize("idiom", IDIOMS)
def test_the_first_order_passes_and_another_is_found_that_fails(idiom):
    setup, work, condition = IDIOMS[idiom]
    source = PROGRAM.format(setup, textwrap.indent(work, "    "), condition)
    (check,) = result_of(source, "def test_it(submission):\n    assert submission.call('main').result").checks
    assert not check.passed and check.search.failing_schedule
