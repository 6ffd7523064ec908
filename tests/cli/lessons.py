"""A small course for the student's commands, whatever the bundled one holds."""

import shutil

import yaml

from tests.answers import ROOT, write

STUB = "def double(n):\n    return n\n"
RIGHT = "def double(n):\n    return 2 * n\n"
RAISES = "def double(n):\n    raise KeyError(n)\n"
LESSON = """\
# Doubling → twice

Read about **doubling** and `double(n)`, which takes a number and gives back twice as much as it was given.

- First, a point that is long enough to need a second line in a narrow terminal.
- See [the manual](https://example.org/manual).

```python
double(2)  # 4
```

| Rule | Points |
|---|---|
| It returns twice its argument, for every whole number that it is given. | 10 |
"""
MANIFEST = {
    "title": "Doubling a number, and nothing more than that",
    "file": "doubler.py",
    "entry": "double",
    "provides": ["workload.py"],
    "checks": [{"id": "twice", "title": "It doubles", "points": 10, "aim": True}],
    "hints": {"wrong-result": "Compare the numbers.", "raised": "Read the traceback."},
    "further_hints": ["Think of sums.", "Add it to itself."],
    "ways_to_solve": "- **Adding** needs no product.",
    "quiz": [
        {
            "question": "Twice 2?",
            "choices": ["three", "four"],
            "answer": 2,
            "why": "2 + 2 is 4.",
            "why_not": {1: "That is 2 + 1."},
        },
        {"question": "Twice 0?", "choices": ["zero", "two", "one"], "answer": 1, "why": "0 + 0 is 0."},
    ],
}
SUITE = "def test_twice(submission):\n    assert submission.call('double', 21).result == 42\n"


def add_exercise(course, id):
    folder = course / "exercises" / id
    files = {
        "exercise.yaml": yaml.safe_dump(MANIFEST),
        "doubler.py": STUB,
        "lesson.md": LESSON,
        "test_hidden.py": SUITE,
    }
    for name, text in files.items():
        write(folder / name, text)
    shutil.copy(ROOT / "exercises/workload.py", folder.parent)
    return course


def enrol(cli, tmp_path):
    """Makes ./course with the exercises one and two, and ./work for it."""
    for id in ("one", "two"):
        add_exercise(tmp_path / "course", id)
    assert cli("init", "--course", "course").returncode == 0
    return tmp_path / "work"
