import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UsageError
from grader.intake import unpack
from tests.intake.samples import as_folder, as_zip, link, quick, read_all, read_one, source_of, work, zipped


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth else {"fetcher.py": work()})


def patched(offset, value):
    """A zip with a field of its central directory entry overwritten."""
    content = zipped({"fetcher.py": work()})
    start = content.index(b"PK\x01\x02") + offset
    return content[:start] + value + content[start + len(value) :]


def beside_a_good_student(folder, archive):
    _, found = read_all(as_zip(folder, {"alpha_1_8_w.zip": archive, "beta_2_9_fetcher.py": work()}))
    assert (source_of(found["2"]), found["2"].review) == (work(), "")
    return found["1"]


BAD = {
    "up": (lambda: zipped({"a/../../fetcher.py": work()}), "leaves its folder"),
    "backslash": (lambda: zipped({"..\\fetcher.py": work()}), "leaves its folder"),
    "absolute": (lambda: zipped({"/a/fetcher.py": work()}), "leaves its folder"),
    "drive": (lambda: zipped({"C:\\fetcher.py": work()}), "leaves its folder"),
    "link": (lambda: zipped({link("fetcher.py"): b"../other.py"}), "is a link"),
    "encrypted": (lambda: patched(8, b"\x01"), "is encrypted"),
    "checksum": (lambda: patched(16, b"\0\0\0\0"), "damaged"),
    "understated size": (lambda: patched(24, b"\x01"), "damaged"),
    "cut short": (lambda: nested(0)[:-9], "damaged"),
    "bzip2": (lambda: zipped({"fetcher.py": work()}, zipfile.ZIP_BZIP2), "other than Deflate"),
    "zip depth": (lambda: nested(3), "3 other archives"),
    "folder depth": (lambda: zipped({"a/" * 5000 + "fetcher.py": work()}), "folders deep"),
    "count": (lambda: zipped({f"{n}.txt": b"" for n in range(5001)}), "5,000 files"),
    "entries": (lambda: b"PK\x01\x02" * 100_001, "100,000 entries"),
    "python": (lambda: zipped({f"{n}.py": bytes(2_000_000) for n in range(11)}), "bytes of Python"),
    "shared helper": (
        lambda: zipped({f"{n}.py": b"import h\n" + work(n) for n in range(9)} | {"h.py": bytes(1_900_000)}),
        "bytes in possible answers",
    ),
    "candidates": (lambda: zipped({f"{n}.py": work(n) for n in range(51)}), "more than 50 files"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_archive_is_refused_for_that_student_alone(tmp_path, case):
    build, reason = BAD[case]
    one = beside_a_good_student(tmp_path, build())
    assert reason in one.review
    assert one.answers == {}


def test_archives_share_one_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_ARCHIVE_BYTES", 10_000)
    part = zipped({"data": bytes(4000)}, zipfile.ZIP_STORED)
    archive = zipped({f"{n}.zip": part for n in range(3)})
    assert "bytes of archives" in beside_a_good_student(tmp_path, archive).review


def test_an_oversized_answer_is_refused(tmp_path):
    answer = read_one(tmp_path, {"fetcher.py": bytes(3_000_000)}).answers["ex1"]
    assert (answer.submission, "exceed 2 MB" in answer.review) == (None, True)


@pytest.mark.parametrize("venv", [".venv/", "my env/", ""])
def test_a_venv_counts_against_nothing(tmp_path, venv):
    files = {f"{venv}lib/site/{n}/fetcher.py": b"" for n in range(5001)}
    files |= {f"{venv}pyvenv.cfg": b"", link(f"{venv}bin/python"): b"python3", link(f"{venv}lib64"): b"lib"}
    one = read_one(tmp_path, files | {"fetcher.py": work(), "._fetcher.py": b"", ".git/x.zip": b""})
    assert (source_of(one), one.review, one.notes) == (work(), "", [])


def test_links_and_pipes_on_disk_are_not_opened(tmp_path):
    folder = as_folder(tmp_path, {"a/fetcher.py": work(), "b/x": b"", "c/x": b""})
    (folder / "b/fetcher.py").symlink_to("../a/fetcher.py")
    os.mkfifo(folder / "c/fetcher.py")
    (folder / "d").symlink_to("a")
    _, found = read_all(folder)
    assert {s: one.review.startswith("Refused") for s, one in found.items()} == {
        "a": 0,
        "b": 1,
        "c": 1,
        "d": 1,
    }


def test_escaping_paths_in_the_download_itself(tmp_path):
    files = {"a/fetcher.py": work(), "b/../a/fetcher.py": work(2), "../x.py": b"", "/y.pdf": b""}
    download, found = read_all(as_zip(tmp_path, files))
    assert (list(found), source_of(found["a"])) == (["a", "b"], work())
    assert "leaves its folder" in found["b"].review
    assert len(download.notes) == 2


PIECES = [
    "/", "/", "\\", "..", ".", "_", "-1", " - ", "7", "fetcher", ".py", ".py", ".zip", ".txt", "ex1",
    "a_1_2_", "A_3_assignsubmission_file", "L_u_attempt_2031-13-04-21-05-09", "1-2 - A - Mar 4, 2031 905 PM",
    "C:", "a", "exercises/ex1/", "solutions/", "submission_metadata.yml",
]  # fmt: skip
names = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=7)
paths = st.builds(lambda pieces, ending: "".join(pieces) + ending, names, st.sampled_from(["", ".py", "/fetcher.py"]))
archives = st.dictionaries(paths, st.sampled_from([work(1), work(2), b"", nested(0)]), max_size=5)


@quick
@given(archives)
def test_any_names_give_a_class_or_a_usage_error(tmp_path_factory, files):
    try:
        _, found = read_all(as_zip(tmp_path_factory.getbasetemp(), files))
    except UsageError as error:
        assert "download.zip" in str(error)
        return
    assert found
    assert all(student and (one.answers or one.review or one.notes) for student, one in found.items())


@quick
@given(archives)
def test_any_names_in_a_students_zip_give_only_safe_files(tmp_path_factory, files):
    one = beside_a_good_student(tmp_path_factory.getbasetemp(), zipped(files))
    for answer in one.answers.values():
        assert (answer.submission is None) == bool(answer.review)
        assert answer.submission is None or answer.candidates[answer.path] == answer.submission
        for path in (path for candidate in answer.candidates.values() for path in candidate.files):
            assert "\\" not in path
            assert not {"", ".", ".."} & set(path.split("/"))


@quick
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_to_a_zip_never_changes_an_answer_unnoticed(tmp_path_factory, changes):
    archive = bytearray(zipped({zipfile.ZipInfo("fetcher.py"): work()}))
    for place, byte in changes:
        archive[place % len(archive)] = byte
    one = beside_a_good_student(tmp_path_factory.getbasetemp(), bytes(archive))
    assert source_of(one) == work() if one.answers else one.review or one.notes
