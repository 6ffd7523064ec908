"""Finding the student that each file belongs to. There is one module for each layout of a download."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.file_names import is_archive
from grader.intake.layouts import blackboard, brightspace, canvas, gradescope, moodle, plain
from grader.intake.layouts.upload import Layout
from grader.intake.names import GRADERS_OWN_FOLDERS, is_sidecar, listed, without_clutter
from grader.intake.records import Wanted
from grader.intake.tree import Folder, Forbidden, Node, Refused
from grader.intake.unpack import MAX_FOLDER_DEPTH, Unpacker

# Canvas comes last because its pattern is the loosest.
_LMS_READERS = (gradescope.read, moodle.read, blackboard.read, brightspace.read, canvas.read)

MIN_CLASS_SIZE = 2
_OF_A_CLONE = ("docs", "solutions", *GRADERS_OWN_FOLDERS)

_Level = tuple[str, list[Node]]  # a folder's or an archive's name, and all that it holds


def find_layout(name: str, nodes: list[Node], wanted: Sequence[Wanted]) -> Layout:
    levels: list[_Level] = [(name, nodes)]
    unpacker = Unpacker()
    while not (layout := _lms_layout(levels[-1][1])):
        entries = without_clutter(levels[-1][1])
        if plain.is_one_students_work(entries, wanted):
            _refuse_if_it_may_be_a_class(levels, entries, wanted)
            levels = _down_to_lone_student(levels)
        elif len(levels) < MAX_FOLDER_DEPTH and (inner := _enclosed(entries, unpacker)):
            levels.append(inner)
            continue
        layout = _plain_layout(levels, wanted)
        break

    passed = [node for _, nodes in levels[:-1] for node in without_clutter(nodes) if not plain.may_be_work(node)]
    strays = [
        f"{node.name} ({node.reason})" if isinstance(node, Forbidden) else node.name
        for node in (*passed, *layout.strays)
    ]
    if not layout.uploads:
        raise Refused("it holds no student's work" + (f", only {listed(strays)}" if strays else ""))
    return replace(layout, notes=[*layout.notes, *(f"Belongs to no student: {stray}" for stray in strays)])


def _lms_layout(nodes: list[Node]) -> Layout | None:
    # Hidden folders stay until the names are read, since a student's or a group's may begin with a dot.
    nodes = [node for node in nodes if not is_sidecar(node.name)]
    for read in _LMS_READERS:
        layout = read(nodes)
        strays = without_clutter(layout.strays)
        # One student's oddly named file must not turn the rest of the class into strays.
        if layout.uploads and len(layout.uploads) >= sum(map(plain.may_be_work, strays)):
            return replace(layout, strays=strays)
    return None


def _plain_layout(levels: list[_Level], wanted: Sequence[Wanted]) -> Layout:
    name, nodes = levels[-1]
    layout = plain.read(name, without_clutter(nodes), wanted)
    layout.strays.extend(filter(plain.is_hidden_work, nodes))
    if inside := "/".join(name for name, _ in levels[1:]):
        layout.notes.append(f"Took each entry of {inside} as one student.")
    return layout


def _enclosed(nodes: list[Node], unpacker: Unpacker) -> _Level | None:
    """The next level down, if this one only encloses it."""
    match [node for node in nodes if plain.may_be_work(node)]:
        case [only] if not isinstance(only, Forbidden) and (isinstance(only, Folder) or is_archive(only.name)):
            try:
                inside = unpacker.inside(only, only.name)
            except Refused:
                return None  # it is then taken as a student's, and refused with the reason
            if any(map(plain.may_be_work, without_clutter(inside))):
                return only.name, inside
    return None


def _refuse_if_it_may_be_a_class(levels: list[_Level], entries: list[Node], wanted: Sequence[Wanted]) -> None:
    """An instructor's workspace beside the students looks just like a student's beside their backups."""
    marks = plain.marks_of_a_workspace(entries, wanted)
    others = [node.name for node in entries if plain.may_be_work(node) and node.name not in {*marks, *_OF_A_CLONE}]
    if len(levels) == 1 or len(others) >= MIN_CLASS_SIZE:
        beside = f" beside {listed(others, 3)}" if others else ""
        raise Refused(
            f"{levels[-1][0]} holds {listed(marks, 3)}{beside}, as one student's work would. "
            f"If it is, add --student ID. If it is a class, move {listed(marks, 3)} out of it"
        )


def _down_to_lone_student(levels: list[_Level]) -> list[_Level]:
    """The enclosing folders hold just one workspace. Its student is the innermost archive, or else its own folder."""
    archives = [depth for depth, (name, _) in enumerate(levels) if depth and is_archive(name)]
    return levels[: max(archives, default=len(levels) - 1)]
