"""What a judge needs to get a submission ready for calls."""

import re
from pathlib import PurePosixPath

from grader.course.exercise import DRIVER, Exercise
from grader.inside.protocol.host import Load
from grader.sandbox.sandbox import Sandbox
from grader.submission.files import Submission

# Imported once and not in every call, when the code has a word that matches. The fork server may be root,
# so the submission only ever picks from this table and the manifest's packages.
_WARM_IMPORTS = {
    r"\b(asyncio|async)\b": ["asyncio", "concurrent.futures.thread", "encodings.idna"],
    r"ThreadPoolExecutor": ["concurrent.futures.thread"],
    r"ProcessPoolExecutor": ["concurrent.futures.process"],
    r"multiprocessing|ProcessPoolExecutor": ["multiprocessing.popen_fork", "multiprocessing.synchronize"],
    r"\bmultiprocessing\b": ["multiprocessing.pool", "multiprocessing.queues"],
    r"urllib\.request|from urllib import": ["urllib.request", "encodings.idna"],
    r"\bhttp\.client\b": ["http.client", "encodings.idna"],
    r"\bhttpx\b": ["httpcore", "anyio._backends._asyncio", "importlib.readers"],
    r"\brequests\b": ["netrc"],
    r"(?i)(context|method)\W+(spawn|forkserver)\b": [  # these also start runtime/simulation/spawner.py
        "multiprocessing.popen_spawn_posix",
        "multiprocessing.popen_forkserver",
        "multiprocessing.resource_tracker",
    ],
    r"\bsocket\b": ["socket", "encodings.idna"],
    r"\bhttp\.server\b": ["http.server"],
    r"\bconcurrent\b": ["concurrent.futures"],
    r"multiprocessing\.connection|\bPipe\b": ["multiprocessing.connection"],
    r"\burllib\.parse\b": ["urllib.parse"],
}
_WARM_MODULES = (
    "bisect copy dataclasses datetime decimal fractions heapq inspect logging pathlib queue random selectors signal "
    "socketserver statistics string subprocess tempfile threading traceback uuid"
)


def load_for(
    sandbox: Sandbox, exercise: Exercise, submission: Submission, driver: bytes | None, real_time: bool
) -> Load:
    manifest, provided = exercise.manifest, exercise.provided_files | ({DRIVER: driver} if driver else {})
    own = {manifest.file: submission.source} | _without_clashes(submission.helpers, {*provided, manifest.file})
    sources = [source for name, source in (own | provided).items() if name.endswith(".py")]
    text = b"\n".join(sources).decode(errors="replace")
    packages = [name for name in manifest.packages if re.search(rf"\b{name}\b", text)]
    warm = [name for words, names in _WARM_IMPORTS.items() if re.search(words, text) for name in names]
    warm += [name for name in _WARM_MODULES.split() if re.search(rf"(import|from|,) {name}\b", text)]
    drivers = ("sequence", "threads", "objects") if manifest.ordinary else ("sequence", "threads")
    return Load(
        own_files=own,
        provided_files=provided,
        packages=list(manifest.packages),
        package_folder=sandbox.package_folder(exercise.requirements) if packages else None,
        preload=[*(f"grader.inside.runtime.drivers.{name}" for name in drivers), *warm, *packages],
        work_functions=manifest.work,
        services=manifest.services,
        clock="real" if real_time else "simulated",
        project=manifest.is_project,
    )


def _without_clashes(files: dict[str, bytes], reserved: set[str]) -> dict[str, bytes]:
    """Less those that would replace a reserved file, or be imported in place of one or of its package."""
    modules = [PurePosixPath(name) for name in reserved if name.endswith(".py")]
    packages = tuple(f"{module.with_suffix('')}/" for module in modules)
    taken = reserved | {f"{folder}.py" for module in modules for folder in module.parents}
    return {
        name: content
        for name, content in files.items()
        if name not in taken and not (name.endswith(".py") and name.startswith(packages))
    }
