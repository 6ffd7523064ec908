"""Reading the commit that a pull request started from.

Only commands that read refs and raw objects are used. They touch neither the index nor the work tree, so
no monitor, filter, text conversion, diff program or hook that the repository names has a reason to run.
"""

import os
import subprocess
from functools import partial
from pathlib import Path

from grader.ci.tree import Tree, is_passed_over
from grader.errors import GraderFailure, UsageError
from grader.submission.files import READ_BYTES

_LINK_MODE = "120000"
_SETTINGS = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # stops a partial clone's fetch in a git that predates the line above
}


class GitHistory:
    def __init__(self, root: Path) -> None:
        self._root = root

    def merge_base(self, base: str) -> str:
        commit = self._line("rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
        if common := commit and self._line("merge-base", commit, "HEAD"):
            return common
        if self._line("rev-parse", "--is-shallow-repository") == "true":
            raise UsageError(
                f"This clone is shallow, and lacks the history that leads to {base}. Set `fetch-depth: 0` for "
                "actions/checkout or `GIT_DEPTH: 0` on GitLab, or run "
                "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
            )
        problem = "has no history in common with HEAD" if commit else f"is not a commit in {self._root}"
        raise UsageError(
            f"The base {base} {problem}. Run `git fetch origin`, and give a base such as refs/remotes/origin/main."
        )

    def tree_at(self, commit: str, prefix: str) -> Tree:
        readers, links = {}, []
        for entry in self._read("ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = os.fsdecode(entry).partition("\t")
            mode, kind, blob = facts.split()
            if path.startswith(prefix) and not any(map(is_passed_over, path.removeprefix(prefix).split("/"))):
                if mode == _LINK_MODE:
                    links.append(path)
                elif kind == "blob":
                    readers[path] = partial(self._blob, blob)
        return Tree(readers, links)

    def _blob(self, name: str) -> bytes:
        return self._read("cat-file", "blob", name)[:READ_BYTES]

    def _line(self, *arguments: str) -> str:
        """Empty when git finds nothing."""
        done = self._git(*arguments)
        return "" if done.returncode else done.stdout.decode().strip()

    def _read(self, *arguments: str) -> bytes:
        done = self._git(*arguments)
        if done.returncode:
            raise UsageError(
                f"git cannot read the base: {done.stderr.decode(errors='replace').strip()[-300:]}\n"
                "A partial clone is never completed from here. Clone without --filter or a sparse checkout."
            )
        return done.stdout

    def _git(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "--no-pager", f"--git-dir={self._root / '.git'}", "-c", "core.fsmonitor=", *arguments]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            return subprocess.run(
                command, cwd=self._root.anchor, env=inherited | _SETTINGS, stdin=subprocess.DEVNULL, capture_output=True
            )
        except FileNotFoundError:
            raise GraderFailure("Comparing with a base needs git. Install it, or use --exercise.") from None
