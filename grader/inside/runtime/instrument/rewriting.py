"""Adds hooks to the student's code, without changing what it does or the lines that errors point at.

A statement that may touch shared state is compiled twice, so that it costs next to nothing when it is not watched:

    if __watched__[3]:  __grade__.attribute(7, self).count = 0
    else:               self.count = 0

Each hook gets the number of its site, and returns its operand or a stand-in. See simulation/accesses.py.
"""

import ast
import copy
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from grader.inside.runtime.containers import FUNCTION_NAMES, METHOD_NAMES
from grader.inside.runtime.instrument.exits import Loop, describe_loop
from grader.inside.runtime.instrument.scopes import COMPREHENSIONS, shared_names
from grader.inside.runtime.loader import HOOKS, WATCHED, Compiled
from grader.inside.runtime.loops import FIRST_INTERVAL

RUNS_WATCHED = 32  # of each statement, by each thread in each instant
Node = TypeVar("Node", bound=ast.AST)
_SIMPLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Delete, ast.Assert, ast.Raise)
_LOAD = ast.Load()


def compile_all(own: dict[str, bytes], provided: dict[str, bytes]) -> Compiled:
    """Files that Python cannot read are left out."""
    compiled, trees, limit = Compiled({}, [], [], []), {}, sys.getrecursionlimit()
    with warnings.catch_warnings(action="ignore"):
        for path, source in (own | provided).items():
            try:
                compiled.files[path] = source, compile(source, path, "exec", dont_inherit=True)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
            if path in own:
                trees[path] = ast.parse(source, path)
        stored = _stored_attributes(list(trees.values()))
        sys.setrecursionlimit(40 * limit)
        try:
            for path, tree in trees.items():
                tree.body = _Rewriter(compiled, path, tree, stored).block(tree.body)
                compiled.files[path] = own[path], compile(tree, path, "exec", dont_inherit=True)
        finally:
            sys.setrecursionlimit(limit)
    return compiled


def _stored_attributes(trees: list[ast.Module]) -> Callable[[str], bool]:
    """An attribute that the student never assigns cannot be raced on."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)}
    names |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    anything = any(isinstance(node, ast.Name) and node.id == "setattr" for node in nodes)
    return lambda name: anything or name in names


class _Rewriter:
    def __init__(self, compiled: Compiled, path: str, module: ast.Module, is_stored: Callable[[str], bool]) -> None:
        self._compiled, self._path, self._is_stored = compiled, path, is_stored
        self._shared = shared_names(module)
        self._class_name = ""
        self._in_class_body = self._in_try = False

    # Statements.

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [new for statement in statements for new in self._statement(statement)]

    def _statement(self, node: Any) -> list[ast.stmt]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            return [*self._import_checks(node), node]
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return [self._definition(node)]
        if isinstance(node, ast.Return) and node.value:
            note = f"{HOOKS}.returned = {(self._path, node.lineno, '')!r}"  # a wrong result is blamed on its `return`
            statement = self._guarded(node, self._watch_statement)
            return [ast.copy_location(ast.Try([statement], [], [], [_at(ast.parse(note).body[0], node)]), node)]
        if isinstance(node, ast.Raise) and not self._in_class_body:  # a bare one leaves no line in the traceback
            return [_at(ast.Expr(ast.Call(_hook("raised"), [], [])), node), self._guarded(node, self._watch_statement)]
        if isinstance(node, _SIMPLE):
            return [node if self._in_class_body else self._guarded(node, self._watch_statement)]
        is_loop = isinstance(node, Loop) and not self._in_class_body
        loop, guards = describe_loop(node, self._in_try, self._is_local) if is_loop else (), len(self._compiled.budgets)
        if not self._in_class_body:
            self._header(node)
        in_try, self._in_try = self._in_try, self._in_try or hasattr(node, "handlers") or _suppresses(node)
        catching = [handler for handler in getattr(node, "handlers", ()) if not _passes_it_on(handler)]
        for owner in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                if hasattr(owner, field):
                    setattr(owner, field, self.block(getattr(owner, field)))
        for handler in catching:
            handler.body.insert(0, _at(ast.Expr(ast.Call(_hook("caught"), [], [])), handler))
        self._in_try = in_try
        return self._counted(node, (*loop, 1 + len(self._compiled.budgets) - guards)) if is_loop else [node]

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> ast.stmt:
        outer = self._class_name, self._in_class_body, self._in_try
        self._in_class_body, self._in_try = isinstance(node, ast.ClassDef), False
        if self._in_class_body:
            self._class_name = node.name.lstrip("_")
            node.decorator_list.insert(0, _at(_hook("pinned"), [*node.decorator_list, node][0]))
        node.body = self.block(node.body)
        self._class_name, self._in_class_body, self._in_try = outer
        return node

    def _header(self, node: Any) -> None:
        if isinstance(node, ast.If | ast.While):
            node.test = self._guarded(node.test, self._use)
        elif isinstance(node, ast.For):
            node.iter = self._guarded(node.iter, lambda iterable: self._each(iterable, node.target))
        elif isinstance(node, ast.AsyncFor):
            node.iter = self._guarded(node.iter, self._watch)
        elif isinstance(node, ast.Match):
            node.subject = self._guarded(node.subject, self._use)
        for item in getattr(node, "items", ()):
            item.context_expr = self._guarded(item.context_expr, self._watch)

    def _counted(self, loop: Loop, description: tuple[Any, ...]) -> list[ast.stmt]:
        """The count is a local variable, which is the cheapest there is."""
        number = len(self._compiled.loops)
        self._compiled.loops.append(description)
        left, watch = f"__turns{number}__", f"__watch{number}__"
        start, *turn = ast.parse(
            f"{left}, {watch} = {FIRST_INTERVAL}, None\n{left} -= 1\n"
            f"if {left} <= 0: {left}, {watch} = {HOOKS}.loop({number}, {watch})"
        ).body
        loop.body[:0] = [_at(statement, loop) for statement in turn]
        return [_at(start, loop), loop]

    def _import_checks(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
        tops = [name.partition(".")[0] for name in names if not getattr(node, "level", 0)]
        calls = (
            ast.Call(_hook("check_import"), [ast.Constant(top)], [])
            for top in tops
            if top not in sys.stdlib_module_names
        )
        return [_at(ast.Expr(call), node) for call in calls]

    def _guarded(self, node: Any, watch: Callable[[Any], Any]) -> Any:
        """The node, or a choice between it and a copy with hooks."""
        self._guard_inner_scopes(node)
        budgets, sites = self._compiled.budgets, self._compiled.sites
        first = len(sites)
        watched = watch(node)
        if len(sites) == first:
            return node
        budgets.append(RUNS_WATCHED * (len(sites) - first))
        # Whether it is watched may change while it is suspended, so its hooks check for themselves.
        if any(isinstance(inner, ast.Await | ast.Yield | ast.YieldFrom) for inner in ast.walk(node)):
            return watched
        guard = _at(ast.Subscript(ast.Name(WATCHED, _LOAD), ast.Constant(len(budgets) - 1), _LOAD), node)
        if isinstance(node, ast.expr):
            return ast.copy_location(ast.IfExp(guard, watched, node), node)
        done = _at(ast.Expr(ast.Call(_hook("done"), [], [])), node)  # a story shows the value that was written
        return ast.copy_location(ast.If(guard, [watched, done], [node]), node)

    def _guard_inner_scopes(self, node: Any) -> None:
        """These may run later, and in another thread, so each part has a guard of its own."""
        if isinstance(node, ast.Lambda):
            node.body = self._guarded(node.body, self._watch)
        elif isinstance(node, COMPREHENSIONS):
            self._guard_inner_scopes(node.generators[0].iter)
            for field in ("elt", "key", "value"):
                if hasattr(node, field):
                    setattr(node, field, self._guarded(getattr(node, field), self._watch))
            for generator in node.generators:
                generator.ifs = [self._guarded(test, self._use) for test in generator.ifs]
        else:
            for child in ast.iter_child_nodes(node):
                if child is not getattr(node, "annotation", None):
                    self._guard_inner_scopes(child)

    def _watch_statement(self, node: Any) -> Any:
        new = copy.copy(node)
        if isinstance(node, ast.Return) and node.value:
            new.value = self._use(node.value)
        elif isinstance(node, ast.AugAssign):
            target, new.value = node.target, self._use(node.value)
            if isinstance(target, ast.Name):
                return self._watch_update_of_name(new, target)
            if isinstance(target, ast.Attribute):
                new.target = _changed(target, value=self._call("updated", target, self._watch(target.value)))
            else:
                new.target = self._watch(target)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            new.value = self._watch(node.value)
            for name in self._shared_targets(targets):
                new.value = self._store(name, new.value)
            if isinstance(node, ast.Assign):
                new.targets = [self._watch(target) for target in targets]
            else:
                new.target = self._watch(node.target)
        elif not isinstance(node, ast.AnnAssign):
            return self._watch_children(node)
        return new

    def _watch_update_of_name(self, node: ast.AugAssign, name: ast.Name) -> ast.stmt:
        """`x += 1` reads, works out the value, and then writes. `x += [1]` changes a list in place."""
        if name in self._shared:
            before = self._variable_hook("load", name)
            node.value = self._store(name, node.value)
        elif isinstance(node.value, ast.List | ast.Set | ast.Dict):
            before = self._call("use", name, _changed(name, ctx=_LOAD))
        else:
            return node
        both = ast.If(_at(ast.Constant(True), node), [ast.copy_location(ast.Expr(before), node), node], [])
        return ast.copy_location(both, node)

    # Expressions. Each returns a copy, and leaves the node as it was.

    def _watch(self, node: Any) -> Any:
        match node:
            case ast.Name(ctx=ast.Load()) if node in self._shared:
                return ast.copy_location(ast.BoolOp(ast.Or(), [self._variable_hook("load", node), node]), node)
            case ast.Attribute() if self._is_stored(node.attr):
                return _changed(node, value=self._call("attribute", node, self._watch(node.value)))
            case ast.Subscript():
                return _changed(
                    node, value=self._call("item", node, self._watch(node.value)), slice=self._watch(node.slice)
                )
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if name in (
                FUNCTION_NAMES if isinstance(node.func, ast.Name) else METHOD_NAMES
            ):
                new = self._watch_children(node)
                hook = self._call("callee", node.func, new.func)
                if name in FUNCTION_NAMES and node.args:  # it touches its argument
                    self._compiled.sites[-1] = (*self._compiled.sites[-1][:3], _text_of(node.args[0], ""))
                return _changed(new, func=hook)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
                left = self._watch(node.left)
                return _changed(node, left=left, comparators=[self._call("item", container, self._watch(container))])
            case ast.BoolOp() | ast.UnaryOp(op=ast.Not()) | ast.Starred(ctx=ast.Load()) | ast.FormattedValue():
                return self._watch_children(node, self._use)
            case ast.BinOp() | ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
                return self._watch_children(
                    node, lambda side: self._watch(side) if self._is_local(side) else self._use(side)
                )
            case ast.IfExp():
                return _changed(
                    node, test=self._use(node.test), body=self._watch(node.body), orelse=self._watch(node.orelse)
                )
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                first, *others = node.generators
                iterable = self._watch(first.iter) if first.is_async else self._each(first.iter, None)
                return _changed(node, generators=[_changed(first, iter=iterable), *others])
            case ast.Lambda() | ast.Constant() | ast.Name():
                return node
        return self._watch_children(node)

    def _watch_children(self, node: Any, watch: Callable[[Any], Any] | None = None) -> Any:
        def child(value: Any) -> Any:
            if isinstance(value, list):
                return [child(item) for item in value]
            return (watch or self._watch)(value) if isinstance(value, ast.expr | ast.keyword) else value

        return _changed(node, **{field: child(value) for field, value in ast.iter_fields(node)})

    def _use(self, node: Any) -> Any:
        """For a value that is read as a whole, if it is a container."""
        watched = self._watch(node)
        return (
            self._call("use", node, watched) if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) else watched
        )

    def _each(self, iterable: ast.expr, target: ast.expr | None) -> ast.expr:
        watched = self._watch(iterable)
        if not (isinstance(iterable, ast.Call) and getattr(iterable.func, "id", "") == "range"):
            watched = self._call("each", iterable, watched)
        for name in self._shared_targets([target] if target else []):
            watched = self._variable_hook("each_store", name, watched)
        return watched  # type: ignore[no-any-return]

    def _is_local(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node not in self._shared

    def _shared_targets(self, targets: Sequence[ast.expr]) -> list[ast.Name]:
        names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
        return [name for name in names if name in self._shared and not isinstance(name.ctx, ast.Load)]

    def _store(self, name: ast.Name, value: ast.expr) -> ast.expr:
        return self._variable_hook("store", name, value)

    def _variable_hook(self, hook: str, name: ast.Name, *operands: ast.expr) -> ast.expr:
        """A closure's variable is told from that of another call by its cell, which a lambda gives away."""
        if self._shared[name] == "cell":
            closure = ast.parse(f"lambda: {name.id}", mode="eval").body
            operands = (*operands, _at(closure, name))
        return self._call(hook, name, *operands)

    def _call(self, hook: str, node: Any, *operands: ast.expr) -> ast.expr:
        name = getattr(node, "attr", None) or getattr(node, "id", "")
        if name.startswith("__") and not name.endswith("__") and self._class_name:
            name = f"_{self._class_name}{name}"
        writes = not isinstance(getattr(node, "ctx", _LOAD), ast.Load) and hook != "load"
        self._compiled.sites.append((len(self._compiled.budgets), name, writes, _text_of(node, hook)))
        site = ast.Constant(len(self._compiled.sites) - 1)
        return ast.copy_location(ast.Call(_at(_hook(hook), node), [_at(site, node), *operands], []), node)


def _text_of(node: Any, hook: str) -> str:
    """How a story names what a site touches, such as `self.balances`."""
    if isinstance(node, ast.Subscript) or (hook == "callee" and isinstance(node, ast.Attribute)):
        node = node.value
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    return ".".join([getattr(node, "id", "(...)"), *reversed(attributes)])


def _passes_it_on(handler: ast.ExceptHandler) -> bool:
    """Such a handler is never to blame for an exception that was lost."""
    leaves_early = any(isinstance(node, ast.Return | ast.Break | ast.Continue) for node in ast.walk(handler))
    return isinstance(last := handler.body[-1], ast.Raise) and last.exc is None and not leaves_early


def _suppresses(node: ast.AST) -> bool:
    return any("suppress" in ast.dump(item.context_expr) for item in getattr(node, "items", ()))


def _hook(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(HOOKS, _LOAD), name, _LOAD)


def _changed(node: Node, **fields: Any) -> Node:
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def _at(new: Node, place: Any) -> Node:
    """Puts generated code at the start of a node of the student's."""
    for part in ast.walk(new):
        part.lineno = part.end_lineno = place.lineno  # type: ignore[attr-defined]
        part.col_offset = part.end_col_offset = place.col_offset  # type: ignore[attr-defined]
    return new
