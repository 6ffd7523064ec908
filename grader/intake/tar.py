"""A tar archive as a tree. Its members are read from memory, and never extracted."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, Self

from grader.intake.tree import LINK, NOT_A_FILE, File, Forbidden, Member, Node, read_start

MAX_HEADER_BYTES = 65_536
MAX_GLOBAL_HEADERS = 20
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class _CheckedInfo(tarfile.TarInfo):
    """tarfile takes a damaged header for the archive's end, and some versions need hours for a crafted pax header."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        stream: Any = archive.fileobj
        start = stream.tell()
        if (block := stream.read(tarfile.BLOCKSIZE)) != bytes(tarfile.BLOCKSIZE):
            with _as_value_error():
                header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
            is_pax = header.type in (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE)
            if header.size < 0 or len(archive.pax_headers or ()) > MAX_GLOBAL_HEADERS:
                raise ValueError("invalid header")
            if is_pax and (header.size > MAX_HEADER_BYTES or re.search(rb"\d{100}", stream.read(header.size + 512))):
                raise ValueError("invalid pax header")
        stream.seek(start)
        return super().fromtarfile(archive)


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, lzma.LZMAError, IndexError, MemoryError) as error:
        raise ValueError(error) from None


@_as_value_error()
def decompressed(content: bytes, max_bytes: int) -> bytes:
    """The content decides the method, because a browser may decompress a .tar.gz and keep its name."""
    for signature, open_stream in _DECOMPRESSORS.items():
        if content.startswith(signature):
            return read_start(File("", 0, partial(open_stream, io.BytesIO(content))), max_bytes)
    return content


def tar_members(content: bytes) -> Iterator[Member]:
    with _as_value_error():
        archive = tarfile.TarFile(fileobj=io.BytesIO(content), tarinfo=_CheckedInfo, encoding="utf-8")
        for info in archive:
            if info.size < 0 or archive.offset <= info.offset:  # tarfile would read the same header for ever
                raise ValueError("invalid size")
            path = info.name.encode("utf-8", "surrogateescape")
            yield path + b"/" * info.isdir(), partial(_node, content, info)


def _node(content: bytes, info: tarfile.TarInfo, name: str) -> Node:
    if info.issym() or info.islnk():
        return Forbidden(name, LINK)
    if not info.isreg() or info.issparse():
        return Forbidden(name, NOT_A_FILE)
    return File(name, info.size, lambda: io.BytesIO(content[info.offset_data : info.offset_data + info.size]))
