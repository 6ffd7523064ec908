"""The autograder zip: two scripts, this very grader, and the chosen exercises."""

import importlib.metadata
import io
import stat
import zipfile
from collections.abc import Sequence
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.storage import read_tree, write_atomically

_SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(zip_file: Path, exercises: Sequence[Exercise]) -> None:
    if zip_file.suffix.lower() != ".zip":
        raise UsageError(f"Gradescope takes a zip file. Give a name that ends in .zip, not {zip_file.name}.")
    for exercise in exercises:
        exercise.require_all_checks()
    # The submission can read the installed grader, so the suites that come with it must stay out.
    suites = ("bundled/", "authoring/template/")
    code = {name: text for name, text in read_tree(Path(__file__).parents[1]).items() if not name.startswith(suites)}
    needs = [line for line in importlib.metadata.requires("grade") or [] if "extra ==" not in line]
    files = {
        **{name: code[f"gradescope/{name}"].replace(b"\r\n", b"\n") for name in _SCRIPTS},
        "requirements.txt": "\n".join([*needs, ""]).encode(),
        **{f"grader/{name}": text for name, text in code.items()},
        **{f"exercises/{one.id}/{name}": text for one in exercises for name, text in one.files.items()},
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # with no date, the same course gives the same bytes
            entry.create_system = 3  # Unix, or the mode would not count
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    write_atomically(zip_file, content.getvalue())
