"""Who gets a score, and for whose hand-in.

Work stays in the record that it came under, which may be a group's. Membership is worked out afresh in each run, so a
wrong or late list of groups is put right by giving the right one.
"""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.directory import Directory
from grader.batch.groups import GroupNames
from grader.batch.records import Enrolment, Membership, Student, Term
from grader.batch.roster import rows_of
from grader.errors import UsageError
from grader.gradebook.matching import name_spellings
from grader.intake.names import listed
from grader.spreadsheet import fold

PARTICIPANT = "moodle_participant"
_DEFAULT_GROUP = "Default group"  # where Moodle puts all who have none


class Person(NamedTuple):
    id: str
    name: str
    aliases: dict[str, str]
    row: Enrolment | None  # in the gradebook
    group: str = ""


class Group(NamedTuple):
    name: str
    members: list[str]
    named_after: list[str]  # the records of hand-ins that bear the group's name
    doubts: list[str]

    @property
    def records(self) -> list[str]:
        return list(dict.fromkeys([*self.named_after, *self.members]))


class Target(NamedTuple):
    """What a line of a staff file is about."""

    id: str  # or the group's name
    is_group: bool = False


class People:
    def __init__(self, term: Term, stored: Mapping[str, Student], arriving: Mapping[str, Student]) -> None:
        """`arriving` are the students of the download."""
        self._roster = term.roster.rows
        self._records = {id: student for id, student in stored.items() if not student.is_only_a_member}
        for id, new in arriving.items():
            old = self._records.setdefault(id, new)
            if old.name in (id, new.name):  # as `merge` will have it
                self._records[id] = Student(id, old.name if new.name == id else new.name, old.aliases | new.aliases)
        self._row_of = rows_of(self._records.values(), term.roster)
        self._record_at = {position: id for id, position in self._row_of.items()}
        self.persons = {
            id: Person(id, each.name, each.aliases, self._roster[self._row_of[id]] if id in self._row_of else None)
            for id, each in self._records.items()
        }
        self.groups: dict[str, Group] = {}  # only those that have handed something in
        self.notes: list[str] = []
        self._enrolled = Directory[int]("student")
        for position, row in enumerate(self._roster):
            self._enrolled.add(position, next(iter(row.ids.values())), _ids_in(row), row.name)
        self._expected = Directory[str]("student")  # groups and members that have no hand-in yet
        if term.groups or any(row.group for row in self._roster):
            self._form_groups(term.groups)
        elif unlike := [id for id, each in self.persons.items() if self._may_be_a_canvas_group(each)]:
            self.notes.append(
                f"These hand-ins do not bear their student's name: {listed(unlike)}. "
                "If they are groups' work, say who the members are with --groups."
            )
        # On Canvas, such an id has stood for the whole group's hand-in until now.
        named = (id for group in self.groups.values() for id in group.named_after)
        self.newly_members = {id for id in named if id in self.persons and id in stored and not stored[id].group}
        self.directory = self._directory()

    def records_of(self, id: str) -> list[str]:
        """The records whose work counts for this person."""
        group = self.persons[id].group
        return self.groups[group].records if group else [id]

    def ids_of(self, target: Target) -> list[str]:
        return self.groups[target.id].members if target.is_group else [target.id]

    def name_for_marks(self, id: str) -> str:
        """What to write in a staff file for this person's work: their group, if they have one."""
        if group := self.persons[id].group:
            return f"group {group}"
        try:
            self.directory.get(id)
        except ValueError:  # it is also someone else's id, of another kind
            return f"student {id}"
        return id

    def find(self, typed: str) -> Target:
        """Raises a ValueError that says why the text names nobody."""
        if self.directory.get(typed) is None and self.is_expected(typed):
            raise ValueError(f"{typed} has no hand-in in this batch; give their score in the LMS itself")
        target = self.directory.find(typed)
        if not target.is_group and target.id in self.newly_members and fold(typed) != fold(f"student {target.id}"):
            group = self.persons[target.id].group
            raise ValueError(f"{typed} is now one member of {group}; write 'group {group}', or 'student {target.id}'")
        return target

    def is_expected(self, typed: str) -> bool:
        """Whether this is someone of the class, though they may have handed in nothing."""
        return self._enrolled.get(typed) is not None or self._expected.get(typed) is not None

    def _form_groups(self, listed_members: list[Membership]) -> None:
        in_worksheet = {fold(row.group): row.group for row in self._roster if row.group}
        listed_members = [
            replace(each, group=in_worksheet.get(fold(each.group), each.group)) for each in listed_members
        ]
        names = GroupNames({*(each.group for each in listed_members), *in_worksheet.values()})
        fitting = {id: fits for id, each in self._records.items() if (fits := names.fitting(each.name))}
        members = self._members(listed_members, fitting)
        groups = {person.group: Group(person.group, [], [], []) for person in members.values()}
        for id, fits in sorted(fitting.items()):
            own = members[id].group if id in members else ""
            if own in fits:
                groups[own].named_after.append(id)
            elif own and (self._is_named_like_a_row(id) or self._records[id].name == id):
                continue  # a student who has the name of another group
            elif own or len(fits) > 1:
                doubt = f"the hand-in {id} could be the work of {' or '.join(sorted({*fits, own} - {''}))}"
                self.notes.append(f"It is not clear whose work {id} is: {doubt}. Correct the groups.")
                for name in groups.keys() & {*fits, own}:
                    groups[name].doubts.append(f"{doubt}; correct the groups")
            elif (name := next(iter(fits))) in groups and not self._is_named_like_a_row(id):
                groups[name].named_after.append(id)
                # Canvas files a group's work under the id of a member.
                if self._records[id].aliases.get("canvas_id"):
                    members[id] = self._as_in_row(id)._replace(group=name)
        for id, person in sorted(members.items()):
            groups[person.group].members.append(id)
        for group in groups.values():
            if group.doubts or any(id in self._records for id in group.records):
                self._add(group, members)
            else:
                self._expected.add(group.name, group.name, [f"group {group.name}", *group.members])
        if idle := {each.group for each in listed_members} - self.groups.keys():
            self.notes.append(f"No hand-in was found for these groups: {listed(idle)}.")
        if alone := [id for id, person in self.persons.items() if not person.group]:
            self.notes.append(f"In no group: {listed(alone)}.")

    def _add(self, group: Group, members: Mapping[str, Person]) -> None:
        self.groups[group.name] = group
        for id in group.named_after:
            del self.persons[id]
        for id in group.members:
            person = members[id]
            nameless = id in group.named_after and person.name == self._records[id].name
            self.persons[id] = person._replace(name=id) if nameless else person
        if group.name == _DEFAULT_GROUP and len(group.members) > 1:
            group.doubts.append(
                f"Moodle put all who have no group into {_DEFAULT_GROUP}; "
                "choose its file in overrides.csv, or list who worked together in a file for --groups"
            )

    def _members(self, listed_members: list[Membership], fitting: Mapping[str, set[str]]) -> dict[str, Person]:
        """The groups file comes before the worksheet."""
        handed_in = Directory[str]("student")
        for id, each in self._records.items():
            # The number of a Moodle group is no student's, even if a student has the same.
            if not (id in fitting and PARTICIPANT in each.aliases and id not in self._row_of):
                handed_in.add(id, id, each.aliases.values(), "" if id in fitting else each.name)
        members: dict[str, Person] = {}
        for member in listed_members:
            try:
                person = self._listed_person(member, handed_in, fitting)._replace(group=member.group)
                if (earlier := members.setdefault(person.id, person)).group != person.group:
                    raise ValueError(f"{member.student} is in both {earlier.group} and {person.group}")
            except ValueError as error:
                raise UsageError(f"In the groups file, {error}. Fix it, and give it again with --groups.") from None
        for position, row in enumerate(self._roster):
            if row.group:
                person = self._enrolled_person(position, fitting)
                members.setdefault(person.id, person._replace(group=row.group))
        return members

    def _listed_person(self, member: Membership, handed_in: Directory[str], fitting: Mapping[str, set[str]]) -> Person:
        typed = member.student
        if (position := self._enrolled.get(typed)) is not None:
            return self._enrolled_person(position, fitting)
        if (id := handed_in.get(typed)) is None:
            return Person(
                f"member-{typed}" if typed in self._records else typed, member.name or typed, member.aliases, None
            )
        if id in self._row_of:
            return self._enrolled_person(self._row_of[id], fitting)
        return self.persons[id]._replace(name=member.name or self.persons[id].name)

    def _enrolled_person(self, position: int, fitting: Mapping[str, set[str]]) -> Person:
        row = self._roster[position]
        if id := self._record_at.get(position):
            return self._as_in_row(id) if id in fitting else self.persons[id]
        id = next(iter(row.ids.values()))
        # Where Moodle numbers both groups and participants, the two must not share an id.
        id = f"participant-{id}" if row.group is not None else id
        return Person(id, row.name or id, row.ids, row)

    def _as_in_row(self, id: str) -> Person:
        """A record that bears a group's name does not have the student's."""
        person = self.persons[id]
        return person._replace(name=person.row.name or id) if person.row else person

    def _is_named_like_a_row(self, id: str) -> bool:
        row = self.persons[id].row
        return bool(row and not name_spellings(row.name).isdisjoint(name_spellings(self._records[id].name)))

    def _may_be_a_canvas_group(self, person: Person) -> bool:
        return bool(person.row and person.aliases.get("canvas_id")) and not self._is_named_like_a_row(person.id)

    def _directory(self) -> Directory[Target]:
        directory = Directory[Target]("student or group" if self.groups else "student")
        for id, person in self.persons.items():
            ids = [*person.aliases.values(), *(_ids_in(person.row) if person.row else ())]
            name = person.row.name if person.row and person.row.name else person.name
            directory.add(Target(id), id, ids, name, f"student {id}")
        for name, group in self.groups.items():
            ids = [id for id in group.named_after if id not in self.persons]
            # Its own id is the label, so that a student's id of the same spelling is never preferred to it.
            directory.add(Target(name, is_group=True), f"group {name}", [name, *ids], name)
        return directory


def _ids_in(row: Enrolment) -> list[str]:
    return [*row.ids.values(), *([f"Participant {row.ids[PARTICIPANT]}"] if PARTICIPANT in row.ids else [])]
