import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.submission.files import MAX_BYTES, SubmissionTooLarge, read_submission, submission_from
from tests.answers import write


def test_only_imported_helpers_come_along(tmp_path):
    answer = write(
        tmp_path / "answer.py",
        "'It is important to import unused'\nimport a  # not unused\nfrom pack import \\\n  inner\nimport linked",
    )
    for name, text in {"a.py": "import b", "b.py": "import a", "pack/inner.py": "", "unused.py": ""}.items():
        write(tmp_path / name, text)
    (tmp_path / "linked.py").symlink_to(tmp_path / "unused.py")
    assert list(read_submission(answer).helpers) == ["a.py", "b.py", "pack/inner.py"]


def test_too_much_is_refused(tmp_path):
    with pytest.raises(SubmissionTooLarge):
        read_submission(write(tmp_path / "answer.py", "#" * (MAX_BYTES + 1)))


@settings(derandomize=True, database=None)
@given(st.binary())
def test_any_bytes_are_carried_unchanged(source):
    assert submission_from({"in/answer.py": source, "other/x.py": b""}, "in/answer.py").files == {"answer.py": source}
