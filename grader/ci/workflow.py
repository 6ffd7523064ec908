"""The workflow that `grade init --ci` writes."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from grader.ci.tree import repository_of
from grader.errors import UsageError
from grader.storage import write_atomically
from grader.submission.workspace import MARKER


class _Service(NamedTuple):
    file: str
    source_pattern: str
    source_help: str


_SERVICES = {
    "github": _Service(
        ".github/workflows/grade.yml",
        r"[\w-]+/[\w./-]+@[\w./-]+",
        "OWNER/REPOSITORY@REF: the GitHub repository that holds your copy of grade, and a tag or commit of it",
    ),
    "gitlab": _Service(
        ".gitlab-ci.yml",
        r"(git\+)?(https?|ssh|file)://[!-~]+",
        "URL: where pip finds your copy of grade, such as git+https://HOST/GROUP/PROJECT.git@TAG",
    ),
}


def add_workflow(workspace: Path, service_name: str, source: str | None) -> Path:
    """At the root of the workspace's repository, or in the workspace if it is yet to become one."""
    service = _SERVICES[service_name]
    if not re.fullmatch(service.source_pattern, source or "", re.ASCII):
        raise UsageError(f"The workflow must say where to get the grader. Add --grader {service.source_help}.")
    template = (Path(__file__).parent / "templates" / f"{service_name}.yml").read_text(encoding="utf-8")
    content = template.replace("GRADER_SOURCE", json.dumps(source)).encode()
    path = (repository_of(workspace) or workspace) / service.file
    if not os.path.lexists(path):
        write_atomically(path, content)
    elif not path.is_file() or path.read_bytes() != content:
        raise UsageError(f"{path} exists, and is never overwritten. Move it aside, run this again and merge the two.")
    _keep_marker_out_of_git(workspace / ".gitignore")
    return path


def _keep_marker_out_of_git(ignore_file: Path) -> None:
    """Each student's `grade init` writes a marker of their own."""
    rules = ignore_file.read_bytes() if ignore_file.exists() else b""
    if MARKER.encode() not in rules.split():
        line_break = b"\n" if rules and not rules.endswith(b"\n") else b""
        write_atomically(ignore_file, rules + line_break + MARKER.encode() + b"\n")
