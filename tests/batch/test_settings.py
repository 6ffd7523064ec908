import pytest

from grader.batch.settings import read_export
from grader.batch.upload import UploadOptions
from grader.errors import UsageError
from tests.answers import write
from tests.batch.stand_in import answer

EXPORT = "Student,ID,Section,Lab (1),Other (2)\nA,1,A,,\n"


def test_the_next_run_needs_no_course_exercise_or_column(term):
    def upload(export, column=None, column_max=None, **options):
        gradebook = read_export(write(term.folder / "export.csv", export), column, column_max, term.out)
        term.run(upload=UploadOptions(gradebook, True, False), **options)
        return gradebook.column, term.uploaded()["1"]

    term.run(term.download({"a_1_11_add.py": answer("add", 5), "a_1_12_sort.py": answer("sort", 10)}))
    with pytest.raises(UsageError, match="needs --column"):
        upload(EXPORT)
    assert upload(EXPORT, "lab", 50, exercise_ids=("add",)) == ("Lab (1)", 25)
    term.download({"a_1_13_add.py": answer("add", 6)})
    term.run(course_folder=None)
    assert "export the gradebook again" in term.said
    assert upload(EXPORT, course_folder=None) == ("Lab (1)", 30)
    assert upload(EXPORT + "Points Possible,,,10,10\n") == ("Lab (1)", 6)
    assert upload(EXPORT, "Other", 20) == upload(EXPORT) == ("Other (2)", 16)
