"""Code without its spacing, comments and the names that its author chose.

A name is replaced only if the file is seen to bind it. What a library or Python provides stays, so that a thread pool
is never the same as a process pool. Where the patterns here miss a binding, a copy goes unnoticed; none is made up.
"""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from grader.batch.tokens import CLOSING, OPENING, statements, text_of, words_in

MODULE, ATTRIBUTES = -1, -2  # the other scopes are the outermost functions, numbered by their first statement
_STRING = re.compile(r"""(?P<prefix>[A-Za-z]{0,2})(?P<quote>"{3}|'{3}|"|')""")
_FIELD = re.compile(r"\{([^{}]*)\}")
_KEYWORDS = frozenset(keyword.kwlist)


class _Line(NamedTuple):
    level: int
    scope: int
    tokens: list[str]
    defines: int | None  # for a `def` or a `class`, the scope that gets its name


def normal_form(source: bytes) -> list[str]:
    lines = list(_lines(text_of(source)))
    bound: dict[int, set[str]] = defaultdict(set)
    for line in lines:
        for scope, name in _bindings(line):
            if name not in _KEYWORDS and name.isidentifier() and not name.startswith("__", len(name) - 2):
                bound[scope].add(name)
    for line in lines:
        if line.tokens[0] == "global":
            bound[line.scope] -= {*line.tokens}
            bound[MODULE] |= {*line.tokens} - {"global", ","}
    numbers: dict[tuple[int, str], str] = {}
    form = []
    for line in lines:
        form.append(f"\n{line.level}")
        for token, owner in zip(line.tokens, _owners(line, bound), strict=True):
            form.append(token if owner is None else numbers.setdefault((owner, token), f"#{len(numbers)}"))
    return form


def _lines(text: str) -> Iterator[_Line]:
    indents: list[int] = []
    scope, scope_level = MODULE, 0
    for number, (indent, tokens, _) in enumerate(statements(text)):
        if all(map(_STRING.match, tokens)):
            continue  # a docstring, or a string that serves as a comment
        while indents and indents[-1] >= indent:
            indents.pop()
        level = len(indents)
        indents.append(indent)
        if level <= scope_level:
            scope = MODULE
        is_def = "def" in tokens[:2]
        defines = (ATTRIBUTES if scope == MODULE and level else scope) if is_def or tokens[0] == "class" else None
        if is_def and scope == MODULE:
            scope, scope_level = number, level
        yield _Line(level, scope, [part for token in tokens for part in _parts(token)], defines)


def _parts(token: str) -> list[str]:
    """A string is the same in any quotes, and an f-string holds code."""
    if token[-1] not in "\"'" or not (start := _STRING.match(token)):
        return [token]
    prefix, body = start["prefix"].lower(), token[start.end() :].removesuffix(start["quote"])
    if "f" not in prefix:
        return [f"{prefix}'{body}"]
    pieces = _FIELD.split(body)
    return [part for n, piece in enumerate(pieces) for part in (words_in(f"({piece})") if n % 2 else [f"f'{piece}"])]


def _bindings(line: _Line) -> Iterator[tuple[int, str]]:
    tokens, depth, until = line.tokens, 0, ""
    targets: list[tuple[int, str]] = []  # these are bound if an `=` follows
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token in OPENING) - (token in CLOSING)
        if token in ("for", "lambda"):
            until = "in" if token == "for" else ":"
        elif token == until:
            until = ""
        elif token == "=" and not depth:
            yield from targets
            targets = []
        elif line.defines is not None:
            if before in ("def", "class"):
                yield line.defines, token
            elif depth == 1 and before in ("(", ",", "*", "**") and tokens[0] != "class":
                yield line.scope, token
        elif before == "as" or after == ":=" or (until and before not in (".", "=")):
            yield line.scope, token
        elif after in ("=", ",", ":", ")") and before != ":":
            targets.append((ATTRIBUTES if before == "." else line.scope, token))
            if line.scope == MODULE and line.level:  # it may be a class's attribute
                targets.append((ATTRIBUTES, token))


def _owners(line: _Line, bound: dict[int, set[str]]) -> Iterator[int | None]:
    """For each token, the scope that binds it, if any does."""
    tokens, local, module, attributes = line.tokens, bound[line.scope], bound[MODULE], bound[ATTRIBUTES]
    is_import = tokens[0] in ("import", "from")
    own_calls: list[bool] = []  # for each open bracket
    owner: int | None = None
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token in OPENING:
            own_calls.append(owner is not None)
        elif token in CLOSING and own_calls:
            own_calls.pop()
        if is_import and before != "as":
            owner = None
        elif before in ("def", "class") and line.defines is not None:
            owner = line.defines if token in bound[line.defines] else None
        elif before == ".":
            owner = ATTRIBUTES if token in attributes else None
        elif after == "=" and own_calls and line.defines is None and before != "lambda":
            owner = ATTRIBUTES if own_calls[-1] else None  # the name of an argument is the called function's
        else:
            owner = line.scope if token in local else MODULE if token in module else None
        yield owner
