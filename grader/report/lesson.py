"""A lesson in a terminal. rich.markdown would do, but takes longer to load than the whole command may."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from grader.report.prose import Look
from grader.report.text import harmless

_Word = list[tuple[str, str | None, bool]]  # pieces of text, each with its colour and whether it is bold
_GAP = "  "
_NARROWEST_COLUMN = 20


def render_lesson(markdown: str, look: Look) -> str:
    tree = SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(markdown))
    return "\n".join(line.rstrip() for line in _blocks(tree.children, look, 0))


def _blocks(nodes: Sequence[SyntaxTreeNode], look: Look, taken: int) -> Iterator[str]:
    for index, node in enumerate(nodes):
        if index and not nodes[index - 1].hidden:  # the paragraphs of a tight list are hidden
            yield ""
        yield from _block(node, look, taken)


def _block(node: SyntaxTreeNode, look: Look, taken: int) -> Iterator[str]:
    room = look.room(taken)
    match node.type:
        case "heading":
            lines = _wrap(_words(node, look, bold=True), room)
            yield from (_painted(line, look) for line in lines)
            yield ("=" if node.tag == "h1" else "-") * min(room, max(map(_length, lines)))
        case "fence" | "code_block":  # never wrapped, so that it can be copied
            yield from (_GAP + look.paint(line, "cyan") for line in node.content.rstrip("\n").split("\n"))
        case "bullet_list" | "ordered_list":
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                mark = f"{number}. " if node.type == "ordered_list" else "- "
                for index, line in enumerate(_blocks(item.children, look, taken + len(mark))):
                    yield (" " * len(mark) if index else mark) + line
        case "blockquote":
            yield from (f"> {line}" for line in _blocks(node.children, look, taken + 2))
        case "table":
            yield from _table(node, look, room)
        case "hr":
            yield "-" * room
        case _:
            yield from (_painted(line, look) for line in _wrap(_words(node, look), room))


def _table(table: SyntaxTreeNode, look: Look, room: int) -> Iterator[str]:
    rows = [
        [_words(cell, look, cell.type == "th") for cell in row.children]
        for part in table.children
        for row in part.children
    ]
    widths = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    longest_words = [
        max((_length([word]) for cell in column for word in cell), default=0) for column in zip(*rows, strict=True)
    ]
    while sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        spare = [index for index, width in enumerate(widths) if width > max(longest_words[index], _NARROWEST_COLUMN)]
        if not spare:
            yield from _table_as_list(rows, look, room)
            return
        widths[max(spare, key=widths.__getitem__)] -= 1
    for number, row in enumerate(rows):
        cells = [_wrap(cell, width) for cell, width in zip(row, widths, strict=True)]
        for index in range(max(map(len, cells))):
            lines = (cell[index] if index < len(cell) else [] for cell in cells)
            yield _GAP.join(
                _painted(line, look) + " " * (width - _length(line)) for line, width in zip(lines, widths, strict=True)
            )
        if number == 0:
            yield _GAP.join("-" * width for width in widths)


def _table_as_list(rows: list[list[list[_Word]]], look: Look, room: int) -> Iterator[str]:
    for number, row in enumerate(rows[1:]):
        if number:
            yield ""
        for heading, cell in zip(rows[0], row, strict=True):
            label = [*heading[:-1], [*heading[-1], (":", None, True)]] if heading else []
            yield from (_painted(line, look) for line in _wrap([*label, *cell], room))


def _words(node: SyntaxTreeNode, look: Look, bold: bool = False) -> list[_Word]:
    words: list[_Word] = [[]]
    for text, colour, strong in _pieces(node, look, bold):
        for part in re.findall(r" +|[^ ]+", text):
            if part.startswith(" "):
                words.append([])
            else:
                words[-1].append((harmless(part), colour, strong))  # an entity may stand for a control character
    return [word for word in words if word]


def _pieces(node: SyntaxTreeNode, look: Look, bold: bool) -> Iterator[tuple[str, str | None, bool]]:
    if node.type == "code_inline":
        yield (node.content if look.coloured else f"`{node.content}`"), "cyan", bold
    elif node.type in ("text", "softbreak", "hardbreak"):
        yield (node.content if node.type == "text" else " "), None, bold
    for child in node.children:
        yield from _pieces(child, look, bold or node.type in ("strong", "em"))
    if node.type == "link" and node.markup != "autolink":
        yield f" ({node.attrs['href']})", None, False


def _wrap(words: list[_Word], room: int) -> list[list[_Word]]:
    lines: list[list[_Word]] = [[]]
    for word in words:
        if lines[-1] and _length([*lines[-1], word]) > room:
            lines.append([])
        lines[-1].append(word)
    return lines


def _length(line: list[_Word]) -> int:
    return sum(len(text) for word in line for text, _, _ in word) + max(0, len(line) - 1)


def _painted(line: list[_Word], look: Look) -> str:
    return " ".join("".join(look.paint(*piece) for piece in word) for word in line)
