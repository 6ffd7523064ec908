"""The mutants of a reference: each is the reference with one mistake."""

import ast
import difflib
import io
import tokenize
from collections import Counter
from collections.abc import Collection, Iterator
from importlib.util import decode_source
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.mutations import OPERATORS
from grader.authoring.source_edits import Source
from grader.authoring.syntax import scopes
from grader.submission.files import Submission


class Mutant(NamedTuple):
    name: str  # the function and the change, with no line number, so that it outlasts other edits
    file: str
    line: int
    diff: str
    answer: Submission


def mutants_of(reference: Submission, given: Collection[str] = ()) -> Iterator[Mutant]:
    """Its own modules are changed too, but not the `given` ones, which a student does not write."""
    for file, content in reference.files.items():
        if not file.endswith(".py") or file in given:
            continue
        try:
            text = decode_source(content)
            source = Source(text)
        except (SyntaxError, ValueError):  # a module that the reference never really imports
            continue
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        is_main = file == reference.name
        for name, line, changed in _changes(source):
            lines = difflib.unified_diff(text.split("\n"), changed.split("\n"), n=2, lineterm="")
            diff, encoded = "\n".join(list(lines)[2:]), changed.encode(encoding)
            if is_main:
                yield Mutant(name, file, line, diff, replace(reference, source=encoded))
            else:
                answer = replace(reference, helpers=reference.helpers | {file: encoded})
                yield Mutant(f"{file}: {name}", file, line, diff, answer)


def _changes(source: Source) -> Iterator[tuple[str, int, str]]:
    seen, uses = {ast.dump(source.tree)}, Counter[str]()
    for scope in scopes(source):
        for line, change, edits in sorted(mutation for operator in OPERATORS for mutation in operator(scope)):
            name = f"{scope.name}: {change}" if scope.name else change
            uses[name] += 1
            changed = source.edited(edits)
            try:
                compile(tree := ast.parse(changed), "mutant", "exec")
            except SyntaxError:  # such as a `break` in what is no longer a loop
                continue
            if (form := ast.dump(tree)) not in seen:
                seen.add(form)
                yield name + (f" ({uses[name]})" if uses[name] > 1 else ""), line, changed
