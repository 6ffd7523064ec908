"""A folder on disk or an archive, seen as one kind of tree that is listed and read only on demand."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from msgspec import Struct

MAX_NAME_LENGTH = 1000
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
LINK, NOT_A_FILE = "is a link", "is not an ordinary file"

# zipfile reports damaged input through all of these.
READ_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    OverflowError,
    RuntimeError,
    struct.error,
    zlib.error,
    zipfile.BadZipFile,
)


class Refused(Exception):
    """Something that will not be read. The message names it and says why."""


class File(Struct, frozen=True):
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class Folder(Struct, frozen=True):
    name: str
    children: Callable[[], list["Node"]]


class Forbidden(Struct, frozen=True):
    """An entry that is never opened. It matters only if it lies among a student's own files."""

    name: str
    reason: str
    escapes: bool = False  # then the name is a whole path, and cannot be a student's


Node = File | Folder | Forbidden
Member = tuple[bytes, Callable[[str], Node]]  # an entry's path in an archive, and what makes its node from a name


@contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        cause = error.strerror if isinstance(error, OSError) else None
        raise Refused(f"{path} cannot be read ({cause or 'it is damaged'})") from error


def read_start(file: File, max_bytes: int) -> bytes:
    # Read in pieces, so that zipfile does not hold the packed and the unpacked form at once.
    content = io.BytesIO()
    with file.open() as stream:
        while piece := stream.read(min(1 << 16, max_bytes - content.tell())):
            content.write(piece)
    return content.getvalue()


def clean_name(raw: bytes) -> str:
    """One printable path component. Bytes that are not UTF-8 are spelt out, so that names stay distinct."""
    name = unicodedata.normalize("NFC", raw[:MAX_NAME_LENGTH].decode("utf-8", "backslashreplace"))
    return re.sub(r"[\x00-\x1f\x7f-\x9f\\/]", "_", name)


def disk_node(path: str) -> Node:
    name = clean_name(os.fsencode(os.path.basename(path)))
    status = os.lstat(path)
    if stat.S_ISDIR(status.st_mode):
        return Folder(name, lambda: [disk_node(os.path.join(path, n)) for n in sorted(os.listdir(path))])
    if stat.S_ISREG(status.st_mode):
        return File(name, status.st_size, lambda: open(path, "rb"))
    return Forbidden(name, LINK if stat.S_ISLNK(status.st_mode) else NOT_A_FILE)


def zip_nodes(archive: zipfile.ZipFile) -> list[Node]:
    members: list[Member] = []
    for info in archive.infolist():
        # Many tools write UTF-8 without saying so, which zipfile then decodes as code page 437.
        path = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_FLAG else "cp437")
        members.append((path.replace(b"\\", b"/"), partial(_zip_member, archive, info)))
    return archive_nodes(members)


def archive_nodes(members: list[Member], top: bool = True) -> list[Node]:
    nodes: list[Node] = []
    folders: dict[str, list[Member]] = {}
    for path, make_node in members:
        head, slash, rest = re.sub(rb"^(?:\.?/)+", b"", path).partition(b"/")
        if head == b".." or (top and re.match(rb"/.|[A-Za-z]:/", path)):
            nodes.append(Forbidden(_shown(path), "is a path that leaves its folder", escapes=True))
        elif slash:
            folders.setdefault(clean_name(head), []).append((rest, make_node))
        elif head:
            nodes.append(make_node(clean_name(head)))
    nodes += (Folder(name, partial(archive_nodes, inside, top=False)) for name, inside in folders.items())
    return sorted(nodes, key=lambda node: node.name)


def _shown(path: bytes) -> str:
    return "/".join(map(clean_name, path[:MAX_NAME_LENGTH].split(b"/")))


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Node:
    if stat.S_ISLNK(info.external_attr >> 16):
        return Forbidden(name, LINK)
    if info.flag_bits & _ENCRYPTED_FLAG:
        return Forbidden(name, "is encrypted")
    # zipfile puts no bound on what one piece of bzip2 or LZMA expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Forbidden(name, "is compressed with a method other than Deflate")
    return File(name, info.file_size, partial(archive.open, info))
