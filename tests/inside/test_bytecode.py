"""The bundle must find what Python's own finder finds, and run the same code."""

import subprocess
import sys

from grader.inside.bundling import write_bundle
from tests.answers import ROOT, write

TREE = {
    "plain.py": "value = 'plain'",
    "both.py": "value = 'the module'",
    "both/__init__.py": "value = 'the package'",
    "both/inner.py": "from . import value",
    "both/words.txt": "data",
    "loose/inner.py": "value = 'in a namespace'",
    "tests/__init__.py": "value = 'not bundled below'",
    "tests/inner.py": "value = 'found all the same'",
    "broken.py": "def",
}
IMPORTING = """
import importlib, importlib.resources, inspect, pkgutil, sys
from grader.inside.bytecode import import_from_bundle
import_from_bundle(sys.argv[2])
sys.path.insert(0, sys.argv[1])
for name in "plain both both.inner loose.inner tests.inner broken absent both.words".split():
    try:
        module = importlib.import_module(name)
        print(name, module.value, module.__file__, module.__package__, getattr(module, "__path__", None))
        print(module.__cached__, inspect.getsource(module))
    except (ImportError, SyntaxError) as error:
        print(name, repr(error))
print(importlib.resources.files("both").joinpath("words.txt").read_text())
print([found.name for found in pkgutil.iter_modules([sys.argv[1]])])
"""


def imported(root, bundle):
    return subprocess.check_output([sys.executable, "-c", IMPORTING, root, bundle], cwd=ROOT, text=True)


def test_imports_give_the_same_with_the_bundle_and_come_from_it(tmp_path):
    root, bundle = tmp_path / "root", tmp_path / "bundle"
    for name, source in TREE.items():
        write(root / name, source)
    plainly = imported(root, bundle)
    write_bundle([str(root)], str(bundle))
    assert imported(root, bundle) == plainly and "both the package" in plainly

    write(root / "plain.py", "value = 'changed since'")
    assert "plain plain" in imported(root, bundle)
