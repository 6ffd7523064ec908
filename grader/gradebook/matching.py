"""Which gradebook entry is whose.

A hand-in is paired with an entry only if all that is known of it points there and no other hand-in does.
Every look-up is in an index, and sets of namesakes are never copied, so the work is linear.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import msgspec

from grader.gradebook.records import Entry, LeftOut, Reason, StudentGrade

# The LMS wrote these into the download, so one that is not in the gradebook is not a typing mistake.
_ISSUED_KINDS = {"canvas_id", "moodle_participant", "username"}
# These need no name to back them. A Moodle download has a group's id where a participant's would be.
_CONCLUSIVE_KINDS = {"canvas_id", "username", "email"}
_ANY_KIND = "any"
_NAME = "name"
_CANDIDATES_SHOWN = 5
# Only the accents of European scripts: the marks of others, such as Devanagari's vowels, are letters.
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'\u2019]")
_BETWEEN_WORDS = re.compile(r"[\s,._()\-]+")

# A kind of evidence and its comparable value.
Key = tuple[str, str]


class Pair(msgspec.Struct, frozen=True):
    grade: StudentGrade
    by_name: bool


class Matching(msgspec.Struct, frozen=True):
    # Entries are given by their position in the gradebook.
    pairs: dict[int, Pair]
    unpaired: list[LeftOut]
    # Entries that an unpaired hand-in points to, each with that hand-in's label.
    contested: dict[int, str]
    # The label of a hand-in that could be the work of anyone in the gradebook, if there is one.
    unplaced: str


class _Roster:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.index: dict[Key, set[int]] = defaultdict(set)
        for position, entry in enumerate(entries):
            for key in _keys_of(entry):
                self.index[key].add(position)
        self.kinds = {kind for kind, _ in self.index}
        groups = {"".join(name_words(entry.group)) for entry in entries if entry.group is not None}
        self.groups = groups or None  # None unless this is a group assignment

    def is_group(self, name: str) -> bool:
        return "".join(name_words(name)) in (self.groups or ())

    def known(self, keys: Iterable[Key]) -> list[Key]:
        return sorted(key for key in keys if key in self.index)

    def by_name(self, name: str) -> list[Key]:
        return self.known((_NAME, spelling) for spelling in name_spellings(name))

    def sole_entry(self, ids: list[Key], names: list[Key]) -> int | None:
        """The one entry that the ids, or else the name, single out and that nothing contradicts."""
        found = [self.index[key] for key in ids or names]
        # One unique id is enough, but every spelling of a name must be unique.
        deciding = min(found, key=len) if ids else max(found, key=len, default=set())
        if len(deciding) != 1:
            return None
        (position,) = deciding
        agreed = all(position in each for each in found) and (not names or self.is_named(position, names))
        return position if agreed else None

    def is_named(self, position: int, names: list[Key]) -> bool:
        return any(position in self.index[key] for key in names)

    def describe(self, keys: list[Key]) -> str:
        some = chain.from_iterable(islice(self.index[key], _CANDIDATES_SHOWN + 1) for key in keys)
        labels = [self.entries[position].label for position in sorted(set(some))]
        return " or ".join(labels[:_CANDIDATES_SHOWN]) + (" or others" if len(labels) > _CANDIDATES_SHOWN else "")


class _Lookup(msgspec.Struct, frozen=True):
    keys: list[Key]
    position: int | None = None
    reason: Reason = Reason.AMBIGUOUS
    detail: str = ""
    owner_unknown: bool = False


def comparable_id(value: str) -> str:
    value = unicodedata.normalize("NFC", value).strip().removeprefix("#").casefold()
    # A spreadsheet drops leading zeros, from either side.
    return (value.lstrip("0") or value) if value.isdecimal() else value


def name_words(name: str) -> list[str]:
    plain = _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", name)).casefold()
    return [word for word in _BETWEEN_WORDS.split(plain) if word]


def name_spellings(name: str) -> set[str]:
    """The words in any order, and run together as Canvas file names and folder names have them."""
    words = name_words(name)
    last, _, first = name.partition(",")
    return {" ".join(sorted(words)), "".join(words), "".join(name_words(f"{first} {last}"))} - {""}


def match_students(entries: Sequence[Entry], grades: Sequence[StudentGrade]) -> Matching:
    roster = _Roster(entries)
    lookups = [(grade, _look_up(roster, grade)) for grade in _without_placeholder_names(roster, grades)]
    claimants = defaultdict(list)
    for grade, lookup in lookups:
        claimants[lookup.position].append(grade.label)

    pairs, unpaired = {}, []
    contested: dict[Key, str] = {}
    for grade, lookup in lookups:
        position, detail = lookup.position, lookup.detail
        if position is not None:
            if len(claimants[position]) == 1:
                pairs[position] = Pair(grade, by_name=all(kind == _NAME for kind, _ in lookup.keys))
                continue
            rivals = ", ".join(claimants[position][:_CANDIDATES_SHOWN])
            detail = f"{len(claimants[position])} hand-ins match {entries[position].label}: {rivals}"
        unpaired.append(LeftOut(grade.label, lookup.reason, detail))
        contested |= dict.fromkeys(lookup.keys, grade.label)

    # With no pair at all, the export is likely that of another course or assignment.
    unplaced = (grade for grade, lookup in lookups if grade.handed_in and (lookup.owner_unknown or not pairs))
    return Matching(
        pairs,
        unpaired,
        {position: label for key, label in contested.items() for position in roster.index[key]},
        next((grade.label for grade in unplaced), ""),
    )


def _look_up(roster: _Roster, grade: StudentGrade) -> _Lookup:
    # A folder's name, unlike an id of a known kind, may be the student's.
    maybe_name = _real_name(grade) or ("" if grade.student_id in grade.aliases.values() else grade.student_id)
    names = roster.by_name(maybe_name)
    is_group = roster.is_group(grade.name) or (roster.groups is not None and maybe_name and not names)
    if is_group and "moodle_participant" in grade.aliases and not grade.is_member:
        detail = "the worksheet does not show who is in this group; list its members in a file for --groups"
        return _Lookup([], None, Reason.GROUP_WORK, detail, owner_unknown=True)
    aliases = {kind: value for kind, value in grade.aliases.items() if value and kind in roster.kinds}
    ids = roster.known((kind, comparable_id(value)) for kind, value in aliases.items())
    if aliases and not ids:
        # The name is no fallback here: a namesake with another id is another person.
        detail = "no row has the id " + " or ".join(aliases.values())
        if names:
            detail += f"; the name fits {roster.describe(names)}"
        issued = not _ISSUED_KINDS.isdisjoint(aliases)
        return _Lookup(names, None, Reason.NOT_IN_GRADEBOOK, detail, owner_unknown=not issued and not names)
    # An id of a known kind must not be taken for one of another kind.
    if not grade.aliases:
        ids = roster.known([(_ANY_KIND, comparable_id(grade.student_id))])
    if not ids and not names:
        # Some Brightspace sites put the username or student number before the name.
        first_word, _, rest = maybe_name.partition(" ")
        if names := roster.by_name(rest):
            ids = roster.known([(_ANY_KIND, comparable_id(first_word))])
        if not ids:
            return _Lookup([], None, Reason.NOT_IN_GRADEBOOK, "no row has this id or name", owner_unknown=True)

    return _weigh(roster, grade, ids, names)


def _weigh(roster: _Roster, grade: StudentGrade, ids: list[Key], names: list[Key]) -> _Lookup:
    """Whether the keys that the gradebook knows single out one entry beyond doubt."""
    keys, name = ids + names, _real_name(grade)
    position = roster.sole_entry(ids, names)
    if position is None:
        return _Lookup(keys, detail=f"could be {roster.describe(keys)}")
    entry = roster.entries[position]
    if _lost_its_zeros(entry, grade):
        return _Lookup(keys, detail=f"the id of {entry.label} seems to have lost its leading zeros; export again")
    if name and not entry.name and {kind for kind, _ in ids} == {"moodle_participant"}:
        # Under blind marking, Moodle puts a name in the download only if it is a group's.
        detail = f"the worksheet has no name to confirm that this is {entry.label}, and not a group with that number"
        return _Lookup(keys, detail=detail, owner_unknown=True)
    renamed = bool(name and entry.name and not names) and set(name_words(name)).isdisjoint(name_words(entry.name))
    if renamed and _CONCLUSIVE_KINDS.isdisjoint(kind for kind, _ in ids):
        return _Lookup(keys, detail=f"has the id of {entry.label}, but not the name", owner_unknown=True)
    # Canvas files a group's work under the group's name and the id of one member.
    by_canvas_id = bool(grade.aliases.get("canvas_id")) and "canvas_id" in roster.kinds
    return _Lookup(keys, position, owner_unknown=renamed and by_canvas_id)


def _keys_of(entry: Entry) -> Iterable[Key]:
    for kind, value in entry.ids.items():
        value = comparable_id(value)
        yield from [(kind, value), (_ANY_KIND, value)]
        if "@" in value:
            yield from [("email", value), (_ANY_KIND, comparable_id(value.partition("@")[0]))]
    yield from ((_NAME, spelling) for spelling in name_spellings(entry.name))


def _without_placeholder_names(roster: _Roster, grades: Sequence[StudentGrade]) -> Sequence[StudentGrade]:
    """Under blind marking, a Moodle download gives everyone one name: "Participant" in the user's language."""
    names = [grade.name for grade in grades if grade.aliases.get("moodle_participant")]
    if len(names) < 2 or len(set(names)) > 1 or roster.groups:
        return grades
    return [msgspec.structs.replace(each, name="Participant") if each.name == names[0] else each for each in grades]


def _real_name(grade: StudentGrade) -> str:
    """The name, unless it only repeats an id or is Moodle's stand-in under blind marking."""
    repeats_an_id = grade.name in (grade.student_id, *grade.aliases.values())
    return "" if repeats_an_id or re.fullmatch(r"Participant ?\d*", grade.name) else grade.name


def _lost_its_zeros(entry: Entry, grade: StudentGrade) -> bool:
    """Whether the upload would carry an id that the LMS does not know, or knows as someone else's."""
    for kind in entry.key_kinds:
        exported, given = entry.ids.get(kind, ""), grade.aliases.get(kind, grade.student_id)
        if exported.isdecimal() and given != exported and given.lstrip("0") == exported:
            return True
    return False
