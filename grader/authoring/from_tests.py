"""An exercise from an ordinary pytest or unittest file, a stub and a reference."""

import ast
import importlib.metadata
import importlib.util
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.scaffold import Draft
from grader.course.exercise import LESSON, MANIFEST, SUITE, Exercise
from grader.errors import UsageError
from grader.grading.diagnosis.diagnose import diagnose
from grader.grading.session import Session
from grader.grading.suite import list_tests
from grader.sandbox.choice import plan_sandbox
from grader.storage import write_tree
from grader.submission.files import Submission, read_submission, top_module
from grader.wording import Announce

MAX_CASES = 20  # a test with more parameters is one check
_TEST_TOOLS = {"pytest", "_pytest", "pytest_asyncio", "__future__"}


def from_tests(name: str, tests: Path, stub: Path, reference: Path, announce: Announce) -> Draft:
    test_tree, stub_tree, reference_tree = map(_parse, (tests, stub, reference))
    module = _module_under_test(tests, test_tree, stub, reference)
    file = f"{module}.py"
    provides = _without(read_submission(stub).helpers, file) | _data_files(tests, test_tree, stub_tree, reference_tree)
    own_helpers = _without(read_submission(reference).helpers, file, *provides)
    test_files = _without(read_submission(tests).helpers, file, stub.name, reference.name, *provides, *own_helpers)
    if (conftest := tests.with_name("conftest.py")).is_file():
        test_files[conftest.name] = conftest.read_bytes()
    local = {module, *map(top_module, (*provides, *own_helpers))}
    fields: dict[str, Any] = {
        "title": name.replace("-", " ").replace("_", " ").capitalize(),
        "file": file,
        "entry": _entry(test_tree, stub_tree, reference_tree),
        "ordinary": True,
        "packages": _pins((_imports(stub_tree) | _imports(reference_tree)) - local),
        "provides": sorted(provides),
        "test_files": sorted(test_files),
    }
    fields = {field: value for field, value in fields.items() if value}
    task = ast.get_docstring(stub_tree) or f"Complete `{file}`."
    lesson = f"# {fields['title']}\n\n{task}\n\nRun `grade {name}` to check your work.\n"
    files = {SUITE: tests.read_bytes(), file: stub.read_bytes(), LESSON: lesson.encode(), **provides, **test_files}
    answer = Submission(reference.name, reference.read_bytes(), own_helpers)
    found = _tests_of(name, files | {MANIFEST: _manifest(fields, ["test_first"])}, answer, announce)
    if skipped := [test for test, is_skipped in found.items() if is_skipped]:
        announce(f"These tests are skipped or expected to fail, so they get no check: {', '.join(skipped)}.")
    if not (names := _check_names(found)):
        raise UsageError(f"{tests} has no test that runs. pytest looks for functions and methods named test...")
    return Draft(files | {MANIFEST: _manifest(fields, names)}, {"right-reference.py": answer.source, **own_helpers})


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), path.name)
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"Python cannot read {path}: {error}. Fix it, then try again.") from None


def _imports(tree: ast.Module) -> set[str]:
    """The top-level names, without those of the standard library."""
    return _all_imports(tree) - sys.stdlib_module_names - _TEST_TOOLS


def _all_imports(tree: ast.Module) -> set[str]:
    names = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and not node.level]
    names += [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


def _module_under_test(tests: Path, tree: ast.Module, stub: Path, reference: Path) -> str:
    """The stub and the reference may have other names than the one that the tests import."""
    if named := [path.stem for path in (stub, reference) if path.stem in _all_imports(tree)]:
        return named[0]
    names = sorted(_imports(tree))
    if len(names) > 1:
        names = [
            name for name in names if not tests.with_name(f"{name}.py").exists() and not importlib.util.find_spec(name)
        ]
    if len(names) != 1:
        raise UsageError(
            f"{tests} does not import {stub.stem}, so it is not clear which module students write. "
            "Give the stub the name that the tests import."
        )
    return names[0]


def _without(files: dict[str, bytes], *names: str) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if name not in names}


def _data_files(tests: Path, *trees: ast.Module) -> dict[str, bytes]:
    """Those beside the tests that the code names."""
    strings = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    paths = (path for path in tests.parent.iterdir() if path.name in strings and path.suffix != ".py")
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _entry(tests: ast.Module, *answers: ast.Module) -> str:
    used = Counter(re.findall(r"\w+", ast.unparse(tests)))
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    defined = [node.name for tree in answers for node in tree.body if isinstance(node, definitions)]
    return max(defined, key=used.__getitem__, default="main")


def _pins(names: set[str]) -> dict[str, str]:
    installed = importlib.metadata.packages_distributions() if names else {}
    if missing := sorted(names - installed.keys()):
        raise UsageError(
            f"The stub or the reference imports {missing[0]}, which is not installed here. Install it, so that its "
            "version can be pinned for the sandbox, or put its file beside them."
        )
    return {name: f"{installed[name][0]}=={importlib.metadata.version(installed[name][0])}" for name in sorted(names)}


def _tests_of(name: str, files: dict[str, bytes], reference: Submission, announce: Announce) -> dict[str, bool]:
    """The author's own reference needs no container."""
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch, name), files)
        exercise = Exercise(Path(scratch, name))
        with plan_sandbox("local", [exercise], announce).open(announce) as sandbox:
            tests, failed = list_tests(Session(sandbox, exercise, reference, real_time=False))
    if failed and failed.failure:
        finding, _ = diagnose(failed.builder.evidence, failed.failure, exercise.manifest, reference)
        raise UsageError(f"The tests cannot be imported with {reference.name}: {finding.message} Fix that first.")
    return tests


def _check_names(tests: dict[str, bool]) -> list[str]:
    function_of = {test: test.partition("[")[0] for test in tests}
    has_skips = {function_of[test] for test, is_skipped in tests.items() if is_skipped}
    whole = {function for function, cases in Counter(function_of.values()).items() if cases > MAX_CASES} - has_skips
    running = (test for test, is_skipped in tests.items() if not is_skipped)
    return list(dict.fromkeys(function_of[test] if function_of[test] in whole else test for test in running))


def _manifest(fields: dict[str, Any], tests: list[str]) -> bytes:
    lines, ids = [], Counter[str]()
    methods = Counter(test.rpartition("::")[2] for test in tests)
    for test in tests:
        function, bracket, case = test.partition("[")
        owner, _, method = function.rpartition("::")
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", method.removeprefix("test")).strip().lower() or "test"
        words = f"{owner}: {words}" if owner and methods[method + bracket + case] > 1 else words
        title = f"{words[0].upper()}{words[1:]} {bracket}{case}".strip()
        id = re.sub(r"^(?![a-z])", "test-", re.sub(r"[^a-z0-9]+", "-", title.lower())[:60].strip("-")).rstrip("-")
        while ids[id]:
            ids[id] += 1
            id = f"{id}-{ids[id]}"
        ids[id] += 1
        check = {"id": id, "title": title[:100], "points": 1, "test": test}
        lines.append(f"  - {yaml.safe_dump(check, default_flow_style=True, sort_keys=False, width=10**6)}")
    head = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True)
    return f"{head}checks:  # points may be halves or quarters\n{''.join(lines)}".encode()
