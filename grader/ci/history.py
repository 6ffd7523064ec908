"""Reading the commit that a pull request started from.

Only commands that read refs and raw objects are used. They touch neither the index nor the work tree, so
no monitor, filter, text conversion, diff program or hook that the repository names has a reason to run.
"""

import io
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from grader.ci.tree import Tree, check_total_size, is_passed_over
from grader.errors import GraderFailure, UsageError
from grader.intake.names import is_python
from grader.submission.files import READ_BYTES
from grader.submission.project import Files

_LINK_MODE = "120000"
_PARTIAL_CLONE = "A partial clone is never completed from here. Clone without --filter or a sparse checkout."
_SETTINGS = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # stops a partial clone's fetch in a git that predates the line above
}


class GitHistory:
    def __init__(self, root: Path) -> None:
        self._root = root

    def merge_base(self, base: str) -> str:
        if common := self.common_ancestor(base):
            return common
        if self._line("rev-parse", "--is-shallow-repository") == "true":
            raise UsageError(
                f"This clone is shallow, and lacks the history that leads to {base}. Set `fetch-depth: 0` for "
                "actions/checkout or `GIT_DEPTH: 0` on GitLab, or run "
                "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
            )
        problem = "has no history in common with HEAD" if self.commit(base) else f"is not a commit in {self._root}"
        raise UsageError(
            f"The base {base} {problem}. Run `git fetch origin`, and give a base such as refs/remotes/origin/main."
        )

    def commit(self, name: str) -> str:
        """The full hash, or nothing if the clone lacks that commit."""
        return self._line("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def common_ancestor(self, name: str, other: str = "HEAD") -> str:
        commit = self.commit(name)
        return commit and self._line("merge-base", commit, other)

    def tree_at(self, commit: str, prefix: str, with_data: bool) -> Tree:
        blobs, data, links = {}, {}, []
        for entry in self._read("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(entry).partition("\t")
            mode, kind, blob = facts.split()
            if path.startswith(prefix) and not any(map(is_passed_over, path.removeprefix(prefix).split("/"))):
                if mode == _LINK_MODE:
                    links.append(path)
                elif kind == "blob" and is_python(path):
                    blobs[path] = blob
                elif kind == "blob" and with_data:
                    data[path] = blob
        sizes = self._sizes(blobs)
        check_total_size(sizes.values())
        # A file past the limit of a submission is not read, as only its size matters.
        small = self._contents({path: blob for path, blob in blobs.items() if sizes[path] < READ_BYTES})
        python = {path: small[path] if path in small else bytes(READ_BYTES) for path in sorted(blobs)}
        others = Files(self._sizes(data), lambda paths: self._contents({path: data[path] for path in paths}))
        return Tree(python, sorted(links), others)

    def _sizes(self, blobs: dict[str, str]) -> dict[str, int]:
        names = list(blobs.values())
        lines = self._read("cat-file", "--batch-check=%(objectsize)", lines=names).splitlines() if names else []
        if not all(map(bytes.isdigit, lines)):
            raise UsageError(f"This clone lacks files of the base.\n{_PARTIAL_CLONE}")
        return dict(zip(blobs, map(int, lines), strict=True))

    def _contents(self, blobs: dict[str, str]) -> dict[str, bytes]:
        """One process reads them all."""
        names = list(blobs.values())
        stream = io.BytesIO(self._read("cat-file", "--batch=%(objectsize)", lines=names) if names else b"")
        return {path: stream.read(int(stream.readline()) + 1)[:-1] for path in blobs}

    def _line(self, *arguments: str) -> str:
        """Empty when git finds nothing."""
        done = self._git(*arguments)
        return "" if done.returncode else done.stdout.decode().strip()

    def _read(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        done = self._git(*arguments, lines=lines)
        if done.returncode:
            raise UsageError(
                f"git cannot read the base: {done.stderr.decode(errors='replace').strip()[-300:]}\n{_PARTIAL_CLONE}"
            )
        return done.stdout

    def _git(self, *arguments: str, lines: Sequence[str] = ()) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "--no-pager", f"--git-dir={self._root / '.git'}", "-c", "core.fsmonitor=", *arguments]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        text = "".join(f"{line}\n" for line in lines).encode()
        try:
            return subprocess.run(
                command, cwd=self._root.anchor, env=inherited | _SETTINGS, input=text, capture_output=True
            )
        except FileNotFoundError:
            raise GraderFailure("Comparing with a base needs git. Install it, or use --exercise.") from None
