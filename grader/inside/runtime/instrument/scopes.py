"""Which variables of a module can be shared between threads."""

import ast
from collections import Counter
from typing import Literal

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class _Scope:
    def __init__(self, node: ast.AST, parent: "_Scope | None") -> None:
        self.node, self.parent = node, parent
        self.assignments: Counter[str] = Counter()  # one in a loop counts twice
        self.definitions: set[str] = set()
        self.declared: dict[str, type] = {}
        self.captured: set[str] = set()

    def owner_of(self, name: str) -> "_Scope":
        scope = self
        while scope.parent:
            binds = name in scope.assignments or name in scope.definitions
            if scope.declared.get(name) is ast.Global:
                return scope.module
            if binds and name not in scope.declared and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                break
            scope = scope.parent
        return scope

    @property
    def module(self) -> "_Scope":
        return self.parent.module if self.parent else self

    @property
    def function(self) -> "_Scope":
        return self.parent.function if self.parent and isinstance(self.node, COMPREHENSIONS) else self


def shared_names(module: ast.Module) -> dict[ast.Name, Literal["global", "cell"]]:
    """Each use of a global variable, or of a closure's variable that is assigned more than once."""
    uses: list[tuple[ast.Name, _Scope, bool]] = []

    def visit(node: ast.AST, scope: _Scope, in_loop: bool) -> None:
        if isinstance(node, ast.Name):
            uses.append((node, scope, in_loop))
            if not isinstance(node.ctx, ast.Load):
                scope.assignments[node.id] += 1 + in_loop
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.declared.update(dict.fromkeys(node.names, type(node)))
        elif isinstance(node, ast.arg):
            scope.assignments[node.arg] += 1
        elif isinstance(node, ast.alias):
            scope.definitions.add((node.asname or node.name).partition(".")[0])
        elif isinstance(getattr(node, "name", None), str):
            scope.definitions.add(node.name)  # type: ignore[attr-defined]
        if isinstance(node, (*_FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
            scope, in_loop = _Scope(node, scope), False
        for child in ast.iter_child_nodes(node):
            visit(child, scope, in_loop or isinstance(node, ast.For | ast.AsyncFor | ast.While))

    visit(module, _Scope(module, None), False)
    owners = [scope.owner_of(node.id) for node, scope, _ in uses]
    for (node, scope, _), owner in zip(uses, owners, strict=True):
        if owner is not scope and not isinstance(node.ctx, ast.Load):
            owner.assignments[node.id] += 2
        if owner.function is not scope.function:
            owner.captured.add(node.id)
    shared: dict[ast.Name, Literal["global", "cell"]] = {}
    for (node, _, _), owner in zip(uses, owners, strict=True):
        if owner.parent is None and node.id in owner.assignments:
            shared[node] = "global"
        elif isinstance(owner.node, _FUNCTIONS) and node.id in owner.captured and owner.assignments[node.id] > 1:
            shared[node] = "cell"
    return shared
