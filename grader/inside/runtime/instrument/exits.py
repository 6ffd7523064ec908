"""What the end of a loop depends on. runtime/loops.py watches those values while the loop runs."""

import ast
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Path = tuple[str, ...]
Loop = ast.While | ast.For | ast.AsyncFor
_OWN_SCOPE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def describe_loop(loop: Loop, in_try: bool, is_local: Callable[[ast.expr], bool]) -> tuple[Any, ...]:
    """Returns the paths of each exit, those of its other calls, all others, derived names, whether it calls and awaits.

    An exit is None if it comes nearer on every turn, as the end of a `for` does.
    """
    tests = [loop.test] if isinstance(loop, ast.While) else []
    conditions = [part for test in tests for part in _can_end(test, loop, is_local)]
    sources, unconditional = dict[Path, set[Path]](), False
    nodes = list(_walk([*tests, *loop.body], [], False))
    for node, guards, in_inner_loop in nodes:
        if isinstance(node, ast.Return | ast.Raise) or (isinstance(node, ast.Break) and not in_inner_loop):
            conditions += guards
            unconditional |= not guards
        elif isinstance(node, ast.Continue) and not in_inner_loop:
            conditions += guards
        for target, value in _assignments(node):
            sources.setdefault(target, set()).update(_paths([value, *guards]))

    def with_sources(paths: set[Path]) -> set[Path]:
        found, queue = set(paths), list(paths)
        for path in queue:
            new = set().union(*(sources.get(path[:end], set()) for end in range(1, len(path) + 1))) - found
            found |= new
            queue += new
        return found

    atoms = [atom for condition in dict.fromkeys(conditions) for atom in _atoms(condition)]
    exits: list[set[Path] | None] = [with_sources(paths) for atom in atoms if (paths := _paths([atom]))]
    in_atoms = {node for atom in atoms for node in ast.walk(atom)}
    fallible = [node for node, _, _ in nodes if isinstance(node, ast.Call | ast.Subscript) and node not in in_atoms]
    calls = with_sources(_paths(fallible))
    if calls and (not exits or unconditional or in_try):  # an exception may be its way out
        exits.append(calls)
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node, _, _ in nodes)
    if yields or not (isinstance(loop, ast.While) or _is_endless(loop.iter)):
        exits = [None, *(exits if atoms else [])]
    awaits = any(isinstance(node, ast.Await) for node, _, _ in nodes)
    derived = [path[0] for path in sources if len(path) == 1 and path not in with_sources(sources[path])]
    rest = _paths([*tests, *loop.body]) - _paths([] if isinstance(loop, ast.While) else [loop.target])
    return (
        [None if paths is None else sorted(paths) for paths in exits],
        sorted(calls),
        sorted(rest),
        derived,
        bool(calls),
        awaits,
    )


def _can_end(test: ast.expr, loop: Loop, is_local: Callable[[ast.expr], bool]) -> list[ast.expr]:
    """The parts of a `while` test that can make it false. A counter that only moves away from its bound cannot."""
    match test:
        case ast.BoolOp(op=ast.And(), values=values):
            return [part for value in values for part in _can_end(value, loop, is_local)]
        case ast.Compare(left=left, ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op], comparators=[right]):
            low, high = (left, right) if isinstance(op, ast.Lt | ast.LtE) else (right, left)
            for counter, step, bound in ((low, ast.Sub, high), (high, ast.Add, low)):
                if is_local(counter) and _only_steps(counter, step, loop):
                    return [bound]
    return [test]


def _only_steps(counter: Any, operator: type, loop: Loop) -> bool:
    """Whether the loop changes that variable, and only by that operator with a literal, which is never negative."""
    nodes = list(ast.walk(loop))
    writes = {n for n in nodes if isinstance(n, ast.Name) and n.id == counter.id and not isinstance(n.ctx, ast.Load)}
    updates = (node for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.op, operator))
    numbers = (each for each in updates if type(getattr(each.value, "value", None)) in (int, float))
    return bool(writes) and writes <= {each.target for each in numbers}


def _walk(
    nodes: Iterable[ast.AST], guards: list[ast.expr], inner: bool
) -> Iterator[tuple[ast.AST, list[ast.expr], bool]]:
    """Each node, with the conditions that decide whether it runs, and whether it is in an inner loop."""
    for node in nodes:
        if not isinstance(node, _OWN_SCOPE):
            yield node, guards, inner
            guard = node.test if isinstance(node, ast.If | ast.While) else None
            guard = node.iter if isinstance(node, ast.For | ast.AsyncFor) else getattr(node, "subject", guard)
            is_loop = isinstance(node, ast.While | ast.For | ast.AsyncFor)
            yield from _walk(ast.iter_child_nodes(node), [*guards, guard] if guard else guards, inner or is_loop)


def _assignments(node: ast.AST) -> Iterator[tuple[Path, ast.AST]]:
    if isinstance(node, ast.Assign):
        targets, value = node.targets, node.value
    elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
        targets, value = [node.target], node.value
    elif isinstance(node, ast.AugAssign):
        targets, value = [node.target], ast.Tuple([node.target, node.value])
    elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        targets, value = [node.target], node.iter
    else:
        return
    for path in _paths(targets):
        yield path, value


def _atoms(condition: ast.expr) -> Iterator[ast.expr]:
    if isinstance(condition, ast.BoolOp):
        for operand in condition.values:
            yield from _atoms(operand)
    elif isinstance(condition, ast.UnaryOp):
        yield from _atoms(condition.operand)
    else:
        yield condition


def _paths(nodes: Iterable[ast.AST]) -> set[Path]:
    found: set[Path] = set()
    for node in nodes:
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        found |= {(node.id, *attributes)} if isinstance(node, ast.Name) else _paths(ast.iter_child_nodes(node))
    return found


def _is_endless(iterable: ast.expr) -> bool:
    if not isinstance(iterable, ast.Call):
        return False
    name = getattr(iterable.func, "id", None) or getattr(iterable.func, "attr", None)
    return name in ("count", "cycle") or (name, len(iterable.args) + len(iterable.keywords)) == ("repeat", 1)
