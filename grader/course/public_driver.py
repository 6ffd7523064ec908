"""The part of driver.py that the public suite can reach. The rest may hold the scenarios of secret checks."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import decode_source

from grader.course.exercise import DRIVER, SECRET_SUITE, SUITE, Exercise
from grader.errors import CourseError

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOKUPS_BY_NAME = {"eval", "getattr", "globals", "vars"}


@lru_cache(maxsize=100)
def public_driver(exercise: Exercise) -> bytes | None:
    """None if no public check uses a driver. The statements that stay are copied as they are written."""
    if DRIVER not in exercise.files or SECRET_SUITE not in exercise.files:
        return exercise.files.get(DRIVER)
    driver, public, secret = (_parse(exercise, name) for name in (DRIVER, SUITE, SECRET_SUITE))
    defined = {name for statement in driver.body for name in _bound_by(statement)}
    mentioned = defined & _strings(public)
    secret_only = _strings(secret) - _strings(public)
    roots = _drivers_used(public, defined - secret_only)
    if not roots:
        return None
    kept = _reachable(driver.body, roots, defined, secret_only)
    if _LOOKUPS_BY_NAME & _names(kept):  # the driver may find a scenario by a name that the suite passes
        passed = mentioned | (defined & _strings(*kept)) | _built_names([*kept], defined, _strings(public))
        kept = _reachable(driver.body, roots | (passed - secret_only), defined, secret_only)
    dropped = [statement for statement in driver.body if statement not in kept]
    selectors = _selectors(secret, dropped) - _strings(public)
    for line, name in (*_secret_branches(kept, selectors), *_secret_methods(kept, selectors, exercise)):
        raise CourseError(
            f"{exercise.folder / DRIVER}, line {line}: only a secret check uses {name!r}, but public "
            "checks need the code around it, so students would get it. Move that scenario to a driver function of "
            f"its own, which only {SECRET_SUITE} names."
        )
    source = decode_source(exercise.files[DRIVER])
    return ("\n\n".join(_text(source, statement) for statement in kept) + "\n").encode()


def _parse(exercise: Exercise, name: str) -> ast.Module:
    try:
        return ast.parse(exercise.files[name], name)
    except (SyntaxError, ValueError) as error:
        raise CourseError(f"{exercise.folder / name} cannot be parsed: {error}. Fix it, then try again.") from None


def _walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def _strings(*nodes: ast.AST) -> set[str]:
    return {node.value for node in _walk(nodes) if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in _walk(nodes) if isinstance(node, ast.Name)}


def _drivers_used(suite: ast.Module, possible: set[str]) -> set[str]:
    """If a driver's name is not written in the call, any string in the suite may be one."""
    values = [node.value for node in ast.walk(suite) if isinstance(node, ast.keyword) and node.arg == "driver"]
    is_literal = all(isinstance(value, ast.Constant) for value in values)
    if is_literal and "driver" not in _strings(suite):  # it could be a key of **options
        return _strings(*values)
    return possible & _strings(suite) | _built_names([suite], possible)


def _built_names(nodes: list[ast.AST], possible: set[str], parts: set[str] | None = None) -> set[str]:
    """The names that an expression such as f"case_{n}" or "case_" + name can give, from `parts` if those are known."""
    anything = r"\w+" if parts is None else f"(?:{'|'.join(map(re.escape, parts))}|\\d+)"
    patterns = set()
    for node in _walk(nodes):
        pieces = node.values if isinstance(node, ast.JoinedStr) else []
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            pieces = [node.left, node.right]
        if any(isinstance(piece, ast.Constant) for piece in pieces):
            patterns.add("".join(re.escape(str(p.value)) if isinstance(p, ast.Constant) else anything for p in pieces))
    return {name for name in possible if any(re.fullmatch(pattern, name) for pattern in patterns)}


def _bound_by(node: ast.AST) -> set[str]:
    """The module's names that a statement defines."""
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.comprehension | ast.Lambda):
        return set()
    return {name for child in ast.iter_child_nodes(node) for name in _bound_by(child)}


def _globals_used(table: symtable.SymbolTable) -> set[str]:
    """A function's own parameters and variables are left out, though they may be named like a secret driver."""
    is_function = isinstance(table, symtable.Function)
    names = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() or not is_function}
    if isinstance(table, symtable.Class):
        names = {name for name in names if table.lookup(name).is_referenced()}
    return names.union(*map(_globals_used, table.get_children()))


def _reachable(body: list[ast.stmt], roots: set[str], defined: set[str], secret_only: set[str]) -> list[ast.stmt]:
    imported = {name for each in body if isinstance(each, ast.Import | ast.ImportFrom) for name in _bound_by(each)}
    functions = {each.name for each in body if isinstance(each, ast.FunctionDef)}
    needed, kept = set(roots), set[ast.stmt]()

    def is_needed(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Import | ast.ImportFrom) or _bound_by(statement) & needed:
            return True
        if isinstance(statement, _DEFINITIONS):
            # A decorator of the driver's own may enter the function in a table that public code reads.
            decorators = _names(statement.decorator_list) & functions
            tables = _names(each for each in body if _bound_by(each) & decorators) & (needed - imported - functions)
            return bool(tables) and not secret_only & {statement.name, *_strings(*statement.decorator_list)}
        if _is_docstring(statement) or _is_main_block(statement) or _strings(statement) & secret_only & defined:
            return False
        # What remains changes something: an object of the driver's own, or a library's settings.
        changed = _changed_by(statement) & defined
        return bool(changed & (needed | imported | functions)) or not (changed or _bound_by(statement))

    while found := [statement for statement in body if statement not in kept and is_needed(statement)]:
        kept.update(found)
        for statement in found:
            needed |= _globals_used(symtable.symtable(ast.unparse(statement), DRIVER, "exec"))
    return [statement for statement in body if statement in kept]


def _changed_by(statement: ast.stmt) -> set[str]:
    """The names at the start of `name.method()`, `name()`, `name[key] = value` and `name.field = value`."""
    changed = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            target = node
        else:
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        changed |= {target.id} if isinstance(target, ast.Name) else set()
    return changed


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _selectors(secret: ast.Module, dropped: list[ast.stmt]) -> set[str]:
    """The strings by which secret code may choose a scenario inside code that it shares with public checks."""
    values = [node.slice for node in _walk(dropped) if isinstance(node, ast.Subscript)]
    for call in (node for node in _walk([secret, *dropped]) if isinstance(node, ast.Call)):
        values += [*call.args, *(keyword.value for keyword in call.keywords)]
    return _strings(*(value for value in values if isinstance(value, ast.Constant)))


def _secret_branches(kept: list[ast.stmt], selectors: set[str]) -> Iterator[tuple[int, object]]:
    """Where one of those strings is only a key of a table, or is only compared with a parameter."""
    parameters = {node.arg for node in _walk(kept) if isinstance(node, ast.arg)}
    tables = {node.value for node in _walk(kept) if isinstance(node, ast.Subscript)}  # as in {"a": f}[name]
    places: list[ast.AST | None] = []
    for statement in kept:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            tables.add(statement.value)
        if isinstance(statement, ast.Assign):
            places += [target.slice for target in statement.targets if isinstance(target, ast.Subscript)]
    for node in _walk(kept):
        if isinstance(node, ast.Dict) and node in tables:
            places += node.keys
        elif isinstance(node, ast.Compare) and isinstance(node.left, ast.Name) and node.left.id in parameters:
            places += node.comparators
        elif isinstance(node, ast.MatchValue):
            places.append(node.value)
    constants = [node for node in _walk(kept) if isinstance(node, ast.Constant) and node.value in selectors]
    used_elsewhere = {node.value for node in constants if node not in places}
    return ((node.lineno, node.value) for node in constants if node.value not in used_elsewhere)


def _secret_methods(kept: list[ast.stmt], selectors: set[str], exercise: Exercise) -> Iterator[tuple[int, object]]:
    """Those that one of the strings names, and that neither public code nor a student has reason to call."""
    given = b"\n".join([exercise.files[SUITE], *exercise.starter_files.values()]).decode(errors="replace")
    used = {node.attr for node in _walk(kept) if isinstance(node, ast.Attribute)} | _strings(*kept)
    unused = selectors - used - {*re.findall(r"\w+", given)} if _LOOKUPS_BY_NAME & _names(kept) else set()
    members = (member for node in _walk(kept) if isinstance(node, ast.ClassDef) for member in node.body)
    return ((each.lineno, each.name) for each in members if isinstance(each, _DEFINITIONS) and each.name in unused)


def _text(source: str, statement: ast.stmt) -> str:
    decorators = statement.decorator_list if isinstance(statement, _DEFINITIONS) else []
    lines = [f"@{ast.get_source_segment(source, decorator)}" for decorator in decorators]
    return "\n".join([*lines, ast.get_source_segment(source, statement) or ""])
