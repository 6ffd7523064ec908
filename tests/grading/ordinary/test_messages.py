"""Both ends of a conversation in this process, without a sandbox."""

import copy
import itertools
import json

from hypothesis import given
from hypothesis import strategies as st

from grader.grading.ordinary.conversation import Conversation
from grader.grading.ordinary.peer import HostPeer
from grader.grading.ordinary.surroundings import Surroundings
from grader.inside.protocol.host import Called, Stop
from tests.calling import seeded

KEYS = st.none() | st.integers() | st.text(max_size=3) | st.binary(max_size=3) | st.dates() | st.fractions()
VALUES = st.recursive(
    KEYS | st.floats(allow_nan=False) | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def new_peer(first_number=0):
    peer = HostPeer(None, Surroundings("", [], "nowhere"), [__name__], [])
    peer.new_numbers = itertools.count(first_number, 2)
    return peer, Conversation(peer, lambda: None, [])


def send(value, sender, receiver):
    return receiver.read(json.loads(json.dumps(sender.write(value))))


@seeded(150)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9), VALUES | st.integers(0, 9).map(range)), max_size=12))
def test_shared_lists_stay_equal_whichever_end_changes_them(changes):
    """A range stands for one of the lists, so that they get aliases."""
    peers = [new_peer(0)[0], new_peer(1)[0]]
    ours = [[]]
    copies = [ours, send(ours, *peers)]
    for end, position, value in changes:
        lists = copies[end]
        at = position % len(lists)
        if isinstance(value, range) and at:
            lists[at].append(lists[len(value) % at])
        elif not isinstance(value, range):
            lists[at][:] = [copy.deepcopy(value)]
            lists.append([])
        send(None, peers[end], peers[not end])
        assert copies[0] == copies[1]
    aliases = [
        [[item is other for other in each] for inner in each for item in inner if type(item) is list] for each in copies
    ]
    assert aliases[0] == aliases[1]


def test_containers_that_nobody_holds_are_forgotten():
    one, other = new_peer(0)[0], new_peer(1)[0]
    for _ in range(300):
        send(send([[1], [2]], one, other), other, one)
    assert len(one.objects) + len(other.objects) < 50


class Thing(list):
    pass


def parts_of(data):
    inner = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    return [part for key, item in inner for part in [(data, key), *parts_of(item)]]


@seeded(400)
@given(st.data())
def test_a_forged_message_ends_the_call_and_never_the_grader(data):
    value = (Thing([1]), Thing, KeyError("k"), {Thing: [b"x"]}, range(3))
    message = [new_peer(1)[0].write((("ask", "getattr", value, "x"), (("print", "stdout", ""),))), [["a", "text"]]]
    parts = parts_of(message)
    for _ in range(data.draw(st.integers(1, 2))):
        owner, key = data.draw(st.sampled_from(parts))
        others = st.sampled_from(parts).map(lambda part: copy.deepcopy(part[0][part[1]]))
        owner[key] = data.draw(
            others | st.sampled_from([None, -1, 1, 1e999, "", "ask", [], {}, {"ref": 1}, {"ref": 3}])
        )
    _, conversation = new_peer()
    conversation.receive(Called(1, 1, "start 0 0", ""))
    for number, text in enumerate([json.dumps([new_peer(1)[0].write((("ask", "run"), ())), []]), json.dumps(message)]):
        conversation.receive(Called(2 + number, 1, f"{number} 7 {text}", ""))
        conversation.loop.run()
    assert len(conversation.loop.actions) == 3 and (conversation.loop.actions[-1] == Stop()) == conversation.is_broken
