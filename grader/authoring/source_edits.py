"""Changing Python source by its syntax tree, while the rest of the text stays as it was written."""

import ast
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

Located = ast.stmt | ast.expr


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    def __init__(self, text: str) -> None:
        self.tree = ast.parse(text)
        self._bytes = text.encode()  # the tree counts columns in UTF-8
        self._lines = self._bytes.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]

    def text_of(self, nodes: Sequence[Located]) -> str:
        """Of neighbouring nodes, without the first one's indentation."""
        start, end = self._span(nodes)
        return re.sub(f"\n{self._indent(nodes[0])}", "\n", self._bytes[start:end].decode())

    def replace(self, nodes: Sequence[Located], *lines: str) -> Edit:
        return Edit(*self._span(nodes), re.sub(r"\n(?=.)", f"\n{self._indent(nodes[0])}", "\n".join(lines)))

    def edited(self, edits: Iterable[Edit]) -> str:
        changed = self._bytes
        for start, end, text in sorted(edits, reverse=True):
            changed = changed[:start] + text.encode() + changed[end:]
        return changed.decode()

    def _span(self, nodes: Sequence[Located]) -> tuple[int, int]:
        first, last = nodes[0], nodes[-1]
        assert last.end_lineno and last.end_col_offset is not None
        line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        return self._starts[line - 1] + first.col_offset, self._starts[last.end_lineno - 1] + last.end_col_offset

    def _indent(self, node: Located) -> str:
        line = self._lines[node.lineno - 1].decode()
        return line[: len(line) - len(line.lstrip(" \t"))]
