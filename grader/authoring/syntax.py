"""Questions about a syntax tree. A call is known by its last name alone: `join` for `workers[0].join()`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from grader.authoring.source_edits import Source

Block = list[ast.stmt]


class Scope(NamedTuple):
    """A function, a class or the module, without the functions and classes in it."""

    source: Source
    name: str
    node: ast.AST

    def nodes(self) -> Iterator[ast.AST]:
        return _own_nodes(self.node)

    def blocks(self) -> Iterator[tuple[ast.AST, Block]]:
        for owner in (self.node, *self.nodes()):
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(owner, field, None), list) and (
                    owner is self.node or not _is_scope(owner)
                ):
                    yield owner, block


def scopes(source: Source) -> Iterator[Scope]:
    def below(scope: Scope) -> Iterator[Scope]:
        yield scope
        for node in scope.nodes():
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield from below(Scope(source, f"{scope.name}.{node.name}".lstrip("."), node))

    return below(Scope(source, "", source.tree))


def _is_scope(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """In the order of the text. Positions inside an f-string are wrong before Python 3.12."""
    for node in ast.iter_child_nodes(parent):
        is_main = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        if not is_main and not isinstance(node, ast.JoinedStr):
            yield node
            if not _is_scope(node):
                yield from _own_nodes(node)


def callee_of(node: ast.AST) -> str:
    match node:
        case ast.Await(value):
            return callee_of(value)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def called_by(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(value=ast.Call(ast.Name("set"))) | ast.AnnAssign(value=ast.Call(ast.Name("set"))):
            return ""
        case ast.Expr(value) | ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return callee_of(value)
    return ""


def receiver_of(node: ast.AST) -> str:
    match node:
        case ast.Await(value):
            return receiver_of(value)
        case ast.Call(ast.Attribute(value)):
            return ast.unparse(value)
    return ""


def callees_in(*nodes: ast.AST) -> set[str]:
    return {callee_of(each) for node in nodes for each in ast.walk(node)} - {""}


def names_in(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)}


def awaits(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Await) for each in ast.walk(node))


def constant(scope: Scope, node: ast.expr) -> int | None:
    """Its value, if it is a whole number or a name that the module gives to one."""
    match node:
        case ast.Constant(int(value)) if not isinstance(value, bool):
            return value
        case ast.Name(name):
            for statement in scope.source.tree.body:
                if isinstance(statement, ast.Assign | ast.AnnAssign) and name in names_in(statement, ast.Store):
                    return constant(scope, statement.value) if isinstance(statement.value, ast.Constant) else None
    return None
