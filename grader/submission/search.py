"""Finding a student's answer on disk."""

import os
from pathlib import Path

from grader.course.exercise import MANIFEST, Exercise
from grader.submission.workspace import enclosing_workspace

DEFAULT_WORKSPACE = "work"


def answer_in(folder: Path, exercise: Exercise) -> Path | None:
    """In the exercise's own folder, a workspace, or a folder that holds ./work."""
    for place in (folder / exercise.id, folder, folder / DEFAULT_WORKSPACE / exercise.id):
        if place.is_dir():
            names = [name for name in os.listdir(place) if name.lower() == exercise.manifest.file.lower()]
            for name in sorted(names, key=lambda name: name != exercise.manifest.file):
                if (place / name).is_file():
                    return place / name
    return None


def answer_near(folder: Path, exercise: Exercise) -> Path | None:
    """From the current folder. A course's own stub is never the student's copy."""
    for place in filter(None, (folder, enclosing_workspace(folder))):
        found = answer_in(place, exercise)
        if found and not found.with_name(MANIFEST).exists():
            return found
    return None
