"""The current folder, of which both ends keep a copy."""

# These are bound here, since a test may replace them in their modules.
import json
import re
from contextlib import suppress
from io import FileIO
from os import makedirs, remove, rmdir, scandir, sep
from os.path import dirname, join

MAX_ENTRIES, MAX_FILE_BYTES = 1000, 1_500_000
COMPARED_BYTES = 65536  # a change of a larger file is seen by its time and size
PLACEHOLDER = "\\u0000folder\\u0000"  # as JSON writes it
_SAFE_PART = re.compile(r"(?!\.\.?$)[^\\/:\0]+")
_WINDOWS_PATH = re.compile(re.escape(PLACEHOLDER) + r'(\\\\[^"\\]+)+')

Change = tuple[str, bytes | bool]  # a file's content, True for a folder, or False for what is gone


class Folder:
    def __init__(self, root: str, *aliases: str, refused: tuple[str, ...] = ()) -> None:
        """Paths below an alias also reach the other end as paths in its folder. `refused` are suffixes."""
        self.root, self._refused = root, refused
        self._spellings = [json.dumps(path)[1:-1] for path in (root, *aliases)]
        self._first: dict[str, object] | None = None  # the time and size of the files that were there at the start
        self._first = self._known = self._scan()

    def hide_paths(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, PLACEHOLDER)
        return _WINDOWS_PATH.sub(lambda path: path[0].replace("\\\\", "/"), text) if sep == "\\" else text

    def restore_paths(self, text: str) -> str:
        return text.replace(PLACEHOLDER, self._spellings[0])

    def changes(self) -> list[Change]:
        before, self._known = self._known, self._scan()
        if before == self._known:
            return []
        found: list[Change] = [(path, False) for path in sorted(before.keys() - self._known.keys(), reverse=True)]
        for path, state in sorted(self._known.items()):
            if state != before.get(path):
                with suppress(OSError):
                    found.append((path, state if isinstance(state, bytes | bool) else _read(join(self.root, path))))
        return found

    def apply(self, changes: list[Change]) -> None:
        """Only plain files and folders are made, so no path can lead outside."""
        for path, content in changes[: 2 * MAX_ENTRIES]:
            if not all(map(_SAFE_PART.fullmatch, path.split("/"))) or (len(self._known) > MAX_ENTRIES and content):
                continue
            if path.casefold().rstrip(". ").endswith(self._refused):
                continue
            target = join(self.root, path)
            with suppress(OSError):
                rmdir(target) if self._known.get(path) is True else remove(target)
            with suppress(OSError):
                if content is not False:
                    makedirs(target if content is True else dirname(target), exist_ok=True)
                if isinstance(content, bytes):
                    with FileIO(target, "w") as file:
                        file.write(content)
        if changes:
            self._known = self._scan()

    def _scan(self) -> dict[str, object]:
        found: dict[str, object] = {}
        folders = [""]
        while folders and len(found) <= MAX_ENTRIES:
            prefix = folders.pop()
            with suppress(OSError), scandir(join(self.root, prefix)) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        found[prefix + entry.name] = True
                        folders.append(f"{prefix}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False) and (stat := entry.stat()).st_size <= MAX_FILE_BYTES:
                        path, signature = prefix + entry.name, (stat.st_mtime_ns, stat.st_size)
                        is_old = self._first is None or self._first.get(path) == signature
                        found[path] = signature if is_old or stat.st_size > COMPARED_BYTES else _read(entry.path)
        return found


def _read(path: str) -> bytes:
    with FileIO(path) as file:
        return file.readall()
