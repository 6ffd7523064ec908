"""A student's code as lines of tokens. The host never parses it as Python: this is one pass of a regular expression."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
# A string that is never closed runs to the end of its line or file, so that no text is read twice.
_STRING = "|".join(
    [rf"{q}{q}{q}(?:[^{q}\\]|\\.?|{q}(?!{q}{q}))*+(?:{q}{q}{q})?" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\n]|\\.?)*+{q}?" for q in "\"'"]
)
_TOKEN = re.compile(
    rf"\n[ \t\f]*|\\\n|#[^\n]*|[rRbBuUfF]{{0,2}}(?:{_STRING})|\w+|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|\S", re.DOTALL
)


class Statement(NamedTuple):
    """A logical line, without its comments."""

    indent: int
    tokens: list[str]
    last_line: int


def text_of(source: bytes) -> str:
    """With line breaks just where Python has them."""
    return source.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def statements(text: str) -> Iterator[Statement]:
    """A last statement that is cut off ends past the text's last line."""
    tokens: list[str] = []
    line = indent = depth = 0
    for token in _TOKEN.findall(f"\n{text}\n"):
        if token[0] == "\n":
            if not depth:
                if tokens:
                    yield Statement(indent, tokens, line)
                tokens, indent = [], len(token.expandtabs())
            line += 1
        elif token[0] != "#":
            line += token.count("\n")
            if token != "\\\n":
                depth = max(0, depth + (token in OPENING) - (token in CLOSING))
                tokens.append(token)
    if tokens:
        yield Statement(indent, tokens, line)


def words_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token[0] != "\n"]
