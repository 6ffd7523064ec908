"""The example project, and answers to it."""

import shutil

from grader.course.course import Course
from grader.storage import read_tree
from tests.answers import ROOT

EXAMPLES = ROOT / "examples"
BASKET = Course(EXAMPLES).exercise("basket")
STUB = BASKET.stub_files
RIGHT = STUB | read_tree(EXAMPLES / "solutions/basket/right-lock-for-each-item")
NO_LOCK = STUB | read_tree(EXAMPLES / "solutions/basket/wrong-no-lock")  # 7 of 10, at basket/cache.py:9
JUNK = {
    ".git/config": b"",
    "basket/__pycache__/cache.cpython-311.pyc": b"",
    "basket/._cache.py": b"\0",
    "basket/cache.py~": b"",
    "basket/cache.py:Zone.Identifier": b"",
    "basket.egg-info/PKG-INFO": b"",
    "build/lib/basket/checkout.py": b"def total(): 'an old build'",
    "env/pyvenv.cfg": b"",
    "env/bin/activate": b"",
    "env/lib/python3.11/site-packages/pip.py": b"",
    "report.pdf": b"",
    "demo.mp4": b"",
}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def flat(files):
    return {name.rpartition("/")[2]: content for name, content in files.items()}


def copy_basket(course):
    for part in ("exercises", "solutions"):
        shutil.copytree(EXAMPLES / part / "basket", course / part / "basket")
    return course
