"""The changes that students make by mistake. docs/mutants.md lists them.

Every survivor costs its author a written reason, so a change that plainly cannot matter is left out.
"""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.authoring.source_edits import Edit
from grader.authoring.syntax import (
    Block,
    Scope,
    awaits,
    called_by,
    callee_of,
    callees_in,
    constant,
    names_in,
    receiver_of,
)

_WAITS = {"wait", "wait_for", "join", "result", "acquire", "communicate", "drain", "wait_closed", "sleep"}
_SIGNALS = {"notify", "notify_all", "release", "set", "clear", "task_done", "set_result", "set_exception"}
_ENDINGS = {"close", "aclose", "shutdown", "cancel", "kill", "terminate", "unregister", "enter_context", "callback"}
_HAND_OVERS = {"start", "put", "put_nowait"}
_POOL = re.compile(r"\w*Executor|Pool|ThreadPool")
_BOUNDED = re.compile(rf"{_POOL.pattern}|(Bounded)?Semaphore|Barrier")
_QUEUE = re.compile(r"\w*Queue")
# What these give is cleaned up when it is collected, or cannot be used without its `with`.
_KEEPS_ITS_WITH = re.compile(
    r"open|urlopen|get|post|request|stream|socket|create_\w+|closing|timeout|timeout_at|start_server"
    r"|\w*(Session|Client|Selector|File|Directory|ExitStack|TaskGroup|Runner|Manager)"
)
_CLOCKS = {"monotonic", "perf_counter", "time"}
_GENEROUS = 16  # a constant this large is a safety margin, and not an exact bound
_SHIFTED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_QUOTED_WIDTH = 60

With = ast.With | ast.AsyncWith


class Mutation(NamedTuple):
    line: int
    change: str  # it quotes code in a normal form, so that layout and comments do not alter it
    edits: list[Edit]


def drop_with(scope: Scope) -> Iterator[Mutation]:
    for _, block in scope.blocks():
        for node in block:
            if not isinstance(node, With):
                continue
            for item in node.items:
                made, callee, start = ast.unparse(item.context_expr), callee_of(item.context_expr), []
                if item.optional_vars:
                    is_pool = _POOL.fullmatch(callee)
                    # Leaving a pool waits for its work. That matters only to later code that does not wait itself.
                    later = block[block.index(node) + 1 :]
                    if _KEEPS_ITS_WITH.fullmatch(callee) or (is_pool and (not later or "result" in callees_in(*later))):
                        continue
                    enter = "await {}.__aenter__()" if isinstance(node, ast.AsyncWith) else "{}.__enter__()"
                    start = [f"{ast.unparse(item.optional_vars)} = {made if is_pool else enter.format(made)}"]
                body = "\n".join([*start, scope.source.text_of(node.body)])
                others = [each for each in node.items if each is not item]
                edit = scope.source.replace([node], _with(node, others, body) if others else body)
                yield Mutation(node.lineno, f"drop `with {_quoted(item.context_expr)}`", [edit])


def drop_acquire_and_release(scope: Scope) -> Iterator[Mutation]:
    uses: dict[str, list[ast.stmt]] = {}
    for node in scope.nodes():
        if isinstance(node, ast.Expr) and callee_of(node.value) in ("acquire", "release"):
            uses.setdefault(receiver_of(node.value), []).append(node)
    for lock, nodes in uses.items():
        if {"acquire", "release"} <= callees_in(*nodes):
            edits = [scope.source.replace([node], "pass") for node in nodes]
            yield Mutation(nodes[0].lineno, f"drop the lock `{lock}`", edits)


def narrow_critical_section(scope: Scope) -> Iterator[Mutation]:
    text_of = scope.source.text_of
    for node in scope.nodes():
        if not isinstance(node, With) or any(each.optional_vars for each in node.items):
            continue
        if callees_in(*node.items) & {"suppress", "timeout", "timeout_at"}:
            continue
        body, shared = node.body, [at for at, each in enumerate(node.body) if _may_be_shared(each)]
        # A condition raises if it is used without its lock, so no student hands that in.
        conditions = [
            at for at, each in enumerate(body) if callees_in(each) & {"wait", "wait_for", "notify", "notify_all"}
        ]
        for at in shared[1:]:
            before, after = text_of(body[:at]), text_of(body[at:])
            forms = {}
            if at == shared[1] and all(each >= at for each in conditions) and not _only_notifies(body[at:]):
                forms["lock only from"] = before, _with(node, node.items, after)
            if at == shared[-1] and all(each < at for each in conditions):
                forms["unlock before"] = _with(node, node.items, before), after
            if not _only_notifies(body[at:]):
                forms["unlock and lock again before"] = _with(node, node.items, before), _with(node, node.items, after)
            for change, lines in forms.items():
                yield Mutation(
                    body[at].lineno, f"{change} `{_quoted(body[at])}`", [scope.source.replace([node], *lines)]
                )


def drop_await(scope: Scope) -> Iterator[Mutation]:
    for node in scope.nodes():
        if isinstance(node, ast.Await):
            edit = scope.source.replace([node], scope.source.text_of([node]).removeprefix("await").lstrip())
            yield Mutation(node.lineno, f"drop the await of `{_quoted(node.value)}`", [edit])


def drop_finally(scope: Scope) -> Iterator[Mutation]:
    """The clean-up stays, but runs only when nothing has gone wrong."""
    text_of = scope.source.text_of
    for node in scope.nodes():
        if isinstance(node, ast.Try | ast.TryStar) and node.finalbody:
            tried = text_of(node.body)
            if node.handlers:
                tried = re.split(r"\nfinally\b", text_of([node]))[0]
            edit = scope.source.replace([node], tried, text_of(node.finalbody))
            yield Mutation(node.finalbody[0].lineno, f"drop the finally of `{_quoted(node.finalbody[0])}`", [edit])


def drop_call(scope: Scope) -> Iterator[Mutation]:
    for node in scope.nodes():
        if isinstance(node, ast.Expr) and callee_of(node.value) in _WAITS | _SIGNALS | _ENDINGS:
            if ast.unparse(node).endswith(".shutdown(wait=False)"):  # collecting the pool does the same
                continue
            yield Mutation(node.lineno, f"drop `{_quoted(node)}`", [scope.source.replace([node], "pass")])


def notify_one(scope: Scope) -> Iterator[Mutation]:
    for node in scope.nodes():
        if isinstance(node, ast.Call) and callee_of(node) == "notify_all":
            edit = scope.source.replace([node], f"{receiver_of(node)}.notify()")
            yield Mutation(node.lineno, f"notify one in `{_quoted(node)}`", [edit])


def wait_once(scope: Scope) -> Iterator[Mutation]:
    for node in scope.nodes():
        match node:
            case ast.While(test=test) if not isinstance(test, ast.Constant) and "wait" in callees_in(*node.body):
                edit = scope.source.replace([node], "if" + scope.source.text_of([node]).removeprefix("while"))
                yield Mutation(node.lineno, f"if for `while {_quoted(test)}`", [edit])
            case ast.Expr(value=value) if callee_of(value) == "wait_for" and receiver_of(value) not in ("", "asyncio"):
                call = value.value if isinstance(value, ast.Await) else value
                if isinstance(call, ast.Call) and len(call.args) == 1 and not call.keywords:
                    ready = (
                        call.args[0].body if isinstance(call.args[0], ast.Lambda) else ast.Call(call.args[0], [], [])
                    )
                    wait = f"    {'' if call is value else 'await '}{receiver_of(call)}.wait()"
                    edit = scope.source.replace([node], f"if {ast.unparse(ast.UnaryOp(ast.Not(), ready))}:", wait)
                    yield Mutation(node.lineno, f"wait once in `{_quoted(call)}`", [edit])


def shift_comparison(scope: Scope) -> Iterator[Mutation]:
    """Two times are hardly ever equal, so their comparisons are left alone."""
    times = _names_of_times(scope)
    for node in scope.nodes():
        if not isinstance(node, ast.Compare) or _is_a_time(node, times):
            continue
        for at, operator in enumerate(node.ops):
            operators, operands = list(node.ops), list(node.comparators)
            if type(operator) in _SHIFTED:
                operators[at] = _SHIFTED[type(operator)]()
            elif isinstance(operator, ast.Eq | ast.NotEq) and _is_a_count(scope, node):
                operands[at] = ast.BinOp(operands[at], ast.Add(), ast.Constant(1))
            else:
                continue
            yield _rewritten(scope, node, ast.Compare(node.left, operators, operands), node)


def shift_bound(scope: Scope) -> Iterator[Mutation]:
    for node in scope.nodes():
        if not isinstance(node, ast.Call):
            continue
        callee = callee_of(node)
        named = [each.value for each in node.keywords if each.arg in ("max_workers", "processes", "value", "maxsize")]
        if not (sizes := named or node.args[:2]) or isinstance(sizes[0], ast.Starred):
            continue
        size = sizes[-1 if callee == "range" else 0]
        if _QUEUE.fullmatch(callee):
            yield _rewritten(scope, size, ast.Constant(0), node)
        elif (callee == "range" or _BOUNDED.fullmatch(callee)) and _is_a_limit(scope, size, callee):
            for operator in (ast.Add(), ast.Sub()):
                yield _rewritten(scope, size, ast.BinOp(size, operator, ast.Constant(1)), node)


def swap_lines(scope: Scope) -> Iterator[Mutation]:
    """Order matters where one of the two lets another thread or task go on, and the other does what it may see."""
    text_of, replace = scope.source.text_of, scope.source.replace
    for owner, block in scope.blocks():
        under_lock = isinstance(owner, With) and not any(each.optional_vars for each in owner.items)
        for first, second in pairwise(block):
            if not all(
                isinstance(each, ast.Expr | ast.Assign | ast.AugAssign | ast.AnnAssign) for each in (first, second)
            ):
                continue
            if names_in(first, ast.Store) & names_in(second, ast.Load):
                continue
            points = _WAITS if under_lock else _WAITS | _SIGNALS | _HAND_OVERS
            if any(
                (called_by(one) in points or awaits(one)) and _has_effect(other)
                for one, other in ((first, second), (second, first))
            ) and not _both_clean_up(first, second):
                edits = [replace([first], text_of([second])), replace([second], text_of([first]))]
                yield Mutation(first.lineno, f"swap `{_quoted(first)}` and `{_quoted(second)}`", edits)


OPERATORS: list[Callable[[Scope], Iterator[Mutation]]] = [
    drop_with,
    drop_acquire_and_release,
    narrow_critical_section,
    drop_await,
    drop_finally,
    drop_call,
    notify_one,
    wait_once,
    shift_comparison,
    shift_bound,
    swap_lines,
]


def _quoted(node: ast.AST) -> str:
    first_line = ast.unparse(node).partition("\n")[0].removesuffix(":")
    return first_line if len(first_line) <= _QUOTED_WIDTH else first_line[: _QUOTED_WIDTH - 3] + "..."


def _with(node: With, items: Sequence[ast.withitem], body: str) -> str:
    keyword = "async with" if isinstance(node, ast.AsyncWith) else "with"
    return f"{keyword} {', '.join(map(ast.unparse, items))}:\n{textwrap.indent(body, '    ')}"


def _rewritten(scope: Scope, old: ast.expr, new: ast.expr, within: ast.expr) -> Mutation:
    place = "" if within is old else f" in `{_quoted(within)}`"
    change = f"`{_quoted(new)}` for `{_quoted(old)}`{place}"
    return Mutation(old.lineno, f"use {change}", [scope.source.replace([old], ast.unparse(new))])


def _may_be_shared(statement: ast.stmt) -> bool:
    """Whether it does more than pass a local or a constant on."""
    match statement:
        case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.Return(None | ast.Constant() | ast.Name()):
            return False
    return True


def _only_notifies(statements: Block) -> bool:
    shared = [each for each in statements if _may_be_shared(each)]
    return all(isinstance(each, ast.Expr) and callee_of(each.value).startswith("notify") for each in shared)


def _has_effect(statement: ast.stmt) -> bool:
    """An assignment to a plain name is taken to be local."""
    if isinstance(statement, ast.Expr):
        return bool(callee_of(statement.value)) and callee_of(statement.value) != "print"
    writes = (each for each in ast.walk(statement) if isinstance(getattr(each, "ctx", None), ast.Store))
    return isinstance(statement, ast.AugAssign) or any(
        isinstance(each, ast.Attribute | ast.Subscript) for each in writes
    )


def _both_clean_up(first: ast.stmt, second: ast.stmt) -> bool:
    """Such as two joins, or closing one thing and joining another."""
    if not isinstance(first, ast.Expr) or not isinstance(second, ast.Expr):
        return False
    callees = {callee_of(first.value), callee_of(second.value)}
    if receiver_of(first.value) == receiver_of(second.value):
        return False
    return len(callees) == 1 or callees <= {"close", "join", "wait_closed"}


def _is_a_limit(scope: Scope, size: ast.expr, callee: str) -> bool:
    """One for each item is no limit, and a pool of one is usually given one piece of work at a time."""
    value = constant(scope, size) or 0
    is_default = isinstance(size, ast.Constant) and size.value is None
    return not (
        is_default or "len" in callees_in(size) or value >= _GENEROUS or (value == 1 and _POOL.fullmatch(callee))
    )


def _is_a_count(scope: Scope, node: ast.Compare) -> bool:
    operands = [node.left, *node.comparators]
    return any(callee_of(each) in ("len", "qsize") or constant(scope, each) is not None for each in operands)


def _is_a_time(node: ast.AST, times: set[str]) -> bool:
    return bool(callees_in(node) & _CLOCKS or names_in(node, ast.Load) & times)


def _names_of_times(scope: Scope) -> set[str]:
    times: set[str] = set()
    for node in scope.nodes():
        if (
            isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr)
            and node.value
            and _is_a_time(node.value, times)
        ):
            times |= names_in(node, ast.Store)
    return times
