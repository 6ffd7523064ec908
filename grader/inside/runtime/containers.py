"""What the methods and functions of the standard library do to the containers that they are given."""

from array import array
from collections import OrderedDict, deque

SEQUENCES = frozenset({list, deque, bytearray, array})
VIEWS = frozenset(type(view) for each in ({}, OrderedDict()) for view in (each.keys(), each.values(), each.items()))  # type: ignore[var-annotated]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# On a mapping or a set, these concern only the key that they are given.
READS_KEY, WRITES_KEY = _names("get __contains__"), _names("setdefault pop add discard remove")
READS_ALL = _names(
    "copy count index keys values items most_common total issubset issuperset isdisjoint union difference intersection"
)
WRITES_ALL = WRITES_KEY | _names(
    "append appendleft clear extend extendleft insert popitem popleft reverse rotate sort update subtract move_to_end "
    "difference_update intersection_update symmetric_difference_update"
)
# These methods read the container that they are given, too.
READS_ARGUMENT = _names("extend extendleft update issubset issuperset isdisjoint union difference intersection")
# These read the containers among their arguments, or change the first one.
READERS = _names(
    "len list tuple set frozenset dict sorted sum min max any all str repr bool print join deepcopy nsmallest "
    "nlargest enumerate zip reversed bisect bisect_left bisect_right choice sample dumps getitem contains Counter deque"
)
WRITERS = _names(
    "next heappush heappop heapify heapreplace heappushpop insort insort_left insort_right shuffle setitem delitem"
)
READS_ATTRIBUTE, WRITES_ATTRIBUTE = _names("getattr hasattr"), _names("setattr delattr")
# Of the objects that threads and processes use to talk to each other.
ASKING = _names("is_set locked empty full qsize getvalue done")
SIGNALLING = ASKING | _names(
    "put put_nowait get_nowait poll recv send recv_bytes send_bytes acquire release set write writelines "
    "set_result set_exception"
)

FUNCTION_NAMES = READERS | WRITERS | READS_ATTRIBUTE | WRITES_ATTRIBUTE
METHOD_NAMES = READS_KEY | READS_ALL | WRITES_ALL | FUNCTION_NAMES | SIGNALLING
