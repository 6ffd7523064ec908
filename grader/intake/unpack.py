"""Collecting the files of one attempt in memory, within limits."""

import io
import zipfile
from collections.abc import Sequence

from grader.file_names import is_archive, is_zip
from grader.intake.names import is_python, without_clutter
from grader.intake.tree import File, Folder, Forbidden, Node, Refused, archive_nodes, read_start, reading, zip_nodes
from grader.submission.files import READ_BYTES
from grader.submission.project import Files

MAX_ARCHIVE_BYTES = 150_000_000
MAX_ARCHIVE_ENTRIES = 100_000
MAX_ARCHIVE_DEPTH = 3
MAX_FOLDER_DEPTH = 30
MAX_OWN_ENTRIES = 5_000
MAX_PYTHON_BYTES = 20_000_000
MAX_DATA_BYTES = 50_000_000


class Budget:
    """A limit that all the files of an attempt share, so that many small archives cannot add up to a bomb."""

    def __init__(self, limit: int, unit: str) -> None:
        self._limit, self._unit, self._spent = limit, unit, 0

    @property
    def left(self) -> int:
        return self._limit - self._spent

    def spend(self, amount: int, path: str) -> None:
        self._spent += amount
        if self._spent > self._limit:
            raise Refused(f"{path} goes past the limit of {self._limit:,} {self._unit}")


class Unpacker:
    def __init__(self) -> None:
        self.python: dict[str, bytes] = {}
        self.others: dict[str, File] = {}  # read only for a project
        self._data: dict[str, bytes] = {}
        self._archive_bytes = Budget(MAX_ARCHIVE_BYTES, "bytes of archives")
        self._archive_entries = Budget(MAX_ARCHIVE_ENTRIES, "entries in archives")
        self._own_entries = Budget(MAX_OWN_ENTRIES, "files and folders")
        self._python_bytes = Budget(MAX_PYTHON_BYTES, "bytes of Python")
        self._data_bytes = Budget(MAX_DATA_BYTES, "bytes of data in projects")

    @property
    def data(self) -> Files:
        return Files({path: file.size for path, file in self.others.items()}, self._read_data)

    def _read_data(self, paths: Sequence[str]) -> dict[str, bytes]:
        for path in (path for path in paths if path not in self._data):
            file = self.others[path]
            self._data_bytes.spend(file.size, path)
            with reading(path):
                self._data[path] = read_start(file, file.size)
        return {path: self._data[path] for path in paths}

    def add(self, nodes: list[Node], folder: str = "", archive_depth: int = 0) -> None:
        if folder.count("/") > MAX_FOLDER_DEPTH:
            raise Refused(f"{folder} lies more than {MAX_FOLDER_DEPTH} folders deep")
        for node in without_clutter(nodes, folder[:-1].rpartition("/")[2]):
            path = folder + node.name
            self._own_entries.spend(1, path)
            if isinstance(node, Forbidden):
                raise Refused(f"{path} {node.reason}")
            if isinstance(node, Folder):
                self.add(self.inside(node, path), f"{path}/" if node.name else folder, archive_depth)
            elif is_archive(node.name):
                if archive_depth == MAX_ARCHIVE_DEPTH:
                    raise Refused(f"{path} lies inside {MAX_ARCHIVE_DEPTH} other archives")
                self.add(self.inside(node, path), f"{path}/", archive_depth + 1)
            elif is_python(node.name):
                self._add_python(node, folder)
            else:
                self.others[path] = node

    def inside(self, node: File | Folder, path: str) -> list[Node]:
        """What a folder or an archive holds."""
        with reading(path or "the folder"):
            if isinstance(node, Folder):
                return node.children()
            self._archive_bytes.spend(node.size, path)
            content = read_start(node, node.size)
            if not is_zip(node.name):
                return self._inside_tar(content, path)
            # Counted by signature, since zipfile builds every entry before it can say how many there are.
            self._archive_entries.spend(content.count(b"PK\x01\x02"), path)
            return zip_nodes(zipfile.ZipFile(io.BytesIO(content)))

    def _inside_tar(self, packed: bytes, path: str) -> list[Node]:
        """A tar archive has no index, so it is unpacked whole, and its unpacked size is what counts."""
        from grader.intake.tar import decompressed, tar_members

        content = decompressed(packed, len(packed) + self._archive_bytes.left + 1)
        self._archive_bytes.spend(max(0, len(content) - len(packed)), path)
        members = []
        for member in tar_members(content):
            self._archive_entries.spend(1, path)
            members.append(member)
        return archive_nodes(members)

    def _add_python(self, file: File, folder: str) -> None:
        path = folder + file.name
        if path in self.python:  # a zip or an LMS can hold two files of one name
            path = f"{folder}duplicate {len(self.python)}/{file.name}"
        with reading(path):
            self.python[path] = read_start(file, READ_BYTES)
        self._python_bytes.spend(len(self.python[path]), path)
