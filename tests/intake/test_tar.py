import gzip
import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import unpack
from tests.intake.samples import as_folder, quick, read_all, read_one, source_of, work, zipped


def tarred(files, compression="gz", format=tarfile.PAX_FORMAT, **fields):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}", format=format) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            for field, value in fields.items():
                setattr(info, field, value)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("format", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
@pytest.mark.parametrize(
    ("name", "compression"),
    [
        ("w.tar", ""), ("w-1.tar.gz", "gz"), ("w.TGZ", "gz"), ("w.tar (1).gz", "gz"), ("w.tar.bz2", "bz2"),
        ("w.tar.xz", "xz"), ("unpacked by the browser.tar.gz", ""),
    ],
)  # fmt: skip
def test_a_tar_archive_is_read_as_a_zip_is(tmp_path, name, compression, format):
    folder, source = "./übung" + "n" * 120, b"import helper\n" + work()
    files = {f"{folder}/fetcher.py": source, f"{folder}/._fetcher.py": b"\0", f"{folder}/helper.py": b"x = 1"}
    one = read_one(tmp_path, {name: tarred(files, compression, format)})
    assert one.answers["ex1"].submission.files == {"fetcher.py": source, "helper.py": b"x = 1"}
    assert (one.review, one.notes, one.unread) == ("", [], {})


def test_a_class_may_come_as_a_tar_archive_of_tar_archives(tmp_path):
    students = {"a.tar.gz": tarred({"fetcher.py": work(1)}), "b.tgz": tarred({"x.zip": zipped({"y.py": work(2)})})}
    (tmp_path / "class.tar.gz").write_bytes(tarred(students))
    assert {id: source_of(one) for id, one in read_all(tmp_path / "class.tar.gz")[1].items()} == {
        "a": work(1),
        "b": work(2),
    }


def nested(depth):
    return tarred({"in.tgz": nested(depth - 1)} if depth else {"fetcher.py": work()})


TWO = tarred({"notes.txt": b"x", "fetcher.py": work()}, "")
BAD = {
    "up": (lambda: tarred({"../fetcher.py": work()}), "leaves its folder"),
    "absolute": (lambda: tarred({"/etc/fetcher.py": work()}), "leaves its folder"),
    "link": (lambda: tarred({"fetcher.py": b""}, type=tarfile.SYMTYPE, linkname="/x"), "is a link"),
    "hard link": (lambda: tarred({"fetcher.py": b""}, type=tarfile.LNKTYPE, linkname="x"), "is a link"),
    "pipe": (lambda: tarred({"fetcher.py": b""}, type=tarfile.FIFOTYPE), "not an ordinary file"),
    "cut short": (lambda: gzip.compress(TWO)[:-20], "damaged"),
    "cut between files": (lambda: TWO[:1024], "damaged"),
    "cut in a file": (lambda: TWO[:1540], "damaged"),
    "bad second header": (lambda: TWO[:1024] + b"?" + TWO[1025:], "damaged"),
    "bad xz": (lambda: tarred({"fetcher.py": work()}, "xz")[:30] + bytes(40), "damaged"),
    "slow pax header": (lambda: tarred({"fetcher.py": work()}, pax_headers={"a": "1" * 60_000}), "damaged"),
    "negative size": (lambda: tarred({"a": b"", "b": b""}, pax_headers={"size": "-1536"}), "damaged"),
    "depth": (lambda: nested(3), "3 other archives"),
    "bomb": (lambda: tarred({"data": bytes(200_000)}, "bz2"), "100,000 bytes of archives"),
    "entries": (lambda: tarred({f".git/{n}": b"" for n in range(51)}), "50 entries"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_tar_archive_is_refused_for_that_student_alone(tmp_path, monkeypatch, case):
    monkeypatch.setattr(unpack, "MAX_ARCHIVE_BYTES", 100_000)
    monkeypatch.setattr(unpack, "MAX_ARCHIVE_ENTRIES", 50)
    build, reason = BAD[case]
    _, found = read_all(as_folder(tmp_path, {"a/w.tar.gz": build(), "b/fetcher.py": work()}))
    assert (found["a"].answers, found["b"].review) == ({}, "") and reason in found["a"].review


@quick
@given(st.sampled_from(["gz", "bz2", "xz"]), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), min_size=1))
def test_damage_to_a_compressed_tar_never_changes_an_answer_unnoticed(tmp_path_factory, compression, changes):
    plain = tarred({"fetcher.py": work()}, "")
    archive = bytearray(
        gzip.compress(plain, mtime=0) if compression == "gz" else tarred({"fetcher.py": work()}, compression)
    )
    for place, byte in changes:
        archive[place % len(archive)] = byte
    one = read_one(tmp_path_factory.getbasetemp(), {"w.tgz": bytes(archive)})
    assert source_of(one) == work() if one.answers else one.review
