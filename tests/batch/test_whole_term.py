"""A term on each LMS, through the real command and a real sandbox, from the download to what each student receives."""

import json
import re
import zipfile
from datetime import datetime

import pytest

from tests.answers import write
from tests.batch.lms import Canvas, Moodle, members_of

MANIFEST = """\
title: Doubling
file: double.py
entry: double
checks:
  - {id: small, title: Small numbers, points: 5, aim: true}
  - {id: large, title: Large numbers, points: 3, secret: true}
staff_items:
  - {id: style, title: Readable code, points: 2}
"""
TEST = "def test_{0}(submission):\n    assert submission.call('double', {1}).result == {2}\n"
SECRET = "73195"
RIGHT = "def double(n):\n    return 2 * n\n"
RENAMED = "def double(number):  # my own\n\n    return 2*number\n"
PARTLY = "def double(n):\n    print(n)\n    return 4\n"
MARKS = "student,item,points,comment,line\n"


@pytest.fixture
def run(cli, tmp_path, out):
    exercise = tmp_path / "course/exercises/double"
    write(exercise / "exercise.yaml", MANIFEST)
    write(exercise / "double.py", "def double(n):\n    raise NotImplementedError\n")
    write(exercise / "lesson.md", "Double it.\n")
    write(exercise / "test_hidden.py", TEST.format("small", 2, 4))
    write(exercise / "test_secret.py", TEST.format("large", SECRET, 2 * int(SECRET)))
    write(tmp_path / "course/solutions/double/right-times-two.py", RIGHT)
    downloads = []

    def batch(download, export, *options):
        downloads.append(tmp_path / f"download{len(downloads)}.zip")
        with zipfile.ZipFile(downloads[-1], "w") as archive:
            for name, text in download.items():
                archive.writestr(name, text)
        export = write(tmp_path / "export.csv", export)
        done = cli("batch", downloads[-1], "--out", out, "--gradebook", export, "--sandbox=local", "--jobs=1", *options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return batch


def assert_no_secret_left(out):
    given = [path.read_bytes() for path in (*out.glob("feedback/*"), out / "gradebook-upload.csv")]
    given += [content for _, content in members_of(out / "feedback-upload.zip")]
    assert len(given) > 4 and not any(SECRET.encode() in each for each in given)


def test_a_term_on_moodle(run, cli, out):
    # Each group's number is also that of a participant in another group.
    names = {1: "Ann Alpha", 2: "Bo Beta", 3: "Cy Gamma", 4: "Di Delta", 5: "Ed Epsilon", 6: "Fay Zeta"}
    moodle = Moodle(names, {3: ("Owls", [1, 2]), 5: ("R&D_team", [3, 4]), 1: ("Bats", [5, 6])})
    moodle.comments[1] = "See me on Monday."
    moodle.hand_in(3, {"double.py": PARTLY})
    moodle.hand_in(5, {"double.py": PARTLY + "# R&D\n"})
    deadline = "--due", "2031-03-04 23:59", "--timezone", "Europe/Berlin", "--late-penalty", "10%"
    said = run(moodle.download(), moodle.worksheet(), "--course", "course", "--column", "Grade", *deadline)
    assert "4 needs-review" in said and "fill in 2 lines" in said and not (out / "feedback-upload.zip").exists()

    write(
        out / "marks.csv", MARKS + "Owls,style,1.5,Do not print.,2\nR&D_team,style,1,,\nBo Beta,late demo,-1,Only Bo,"
    )
    moodle.hand_in(5, {"double.py": RENAMED}, datetime(2031, 3, 6, 8, 0))
    said = run(moodle.download(), moodle.worksheet())
    assert "2 graded, 2 needs-review" in said and "a late upload would replace" in said
    assert said.index("Upload grading worksheet") < said.index("Upload multiple feedback files")
    moodle.import_worksheet(out / "gradebook-upload.csv")
    moodle.import_zip(out / "feedback-upload.zip")
    assert moodle.grades == {1: 13, 2: 11} and moodle.files.keys() == {1, 2}

    appeal = cli("replay", out / "results/participant-1.json", "--sandbox=local")
    assert appeal.returncode == 0 and SECRET in appeal.stdout and "For staff only" in appeal.stderr
    write(out / "overrides.csv", "student,exercise,file,score\nAnn Alpha,double,,8\nR&D_team,double,2:double.py,\n")
    write(out / "extensions.csv", "student,until\np4@example.edu,6 March 2031\n")
    write(out / "marks.csv", (out / "marks.csv").read_text().replace("style,1,,", "style,2,,"))
    said = run(moodle.download(), moodle.worksheet(), "--overwrite", "--zero-missing")
    assert "4 graded. 1 handed in late." in said and "deducts a second time" in said
    moodle.import_worksheet(out / "gradebook-upload.csv")
    moodle.import_zip(out / "feedback-upload.zip")

    assert moodle.grades == {1: 19, 2: 11, 3: 16, 4: 20, 5: 0, 6: 0}
    pages = {id: files["feedback.html"] for id, files in moodle.files.items()}
    assert {id: re.findall("|".join(names.values()), page)[-1] for id, page in pages.items()} == {
        id: names[id] for id in (1, 2, 3, 4)
    }
    assert [id for id, page in pages.items() if "Do not print." in page] == [1, 2]
    assert [id for id, page in pages.items() if "Only Bo" in page] == [2]
    assert [id for id, page in pages.items() if "2 days late" in page] == [3]
    assert re.fullmatch(
        r"Autograder: 9\.5 of 10 points\.[^:]*:[^A]*feedback\.html\. See me on Monday\.", moodle.comments[1]
    )
    assert "right-times-two.py" in (out / "index.html").read_text()
    assert_no_secret_left(out)


def test_a_term_on_canvas(run, cli, out, tmp_path):
    names = {4101: "Alpha, Ann", 4102: "Beta, Bo", 4103: "Gamma, Cy", 4104: "Delta, Di", 4105: "Epsilon, Ed"}
    canvas = Canvas(names, {"Team_1": [4101, 4102], "Owls": [4103, 4104]})
    canvas.hand_in(4102, {"double.py": PARTLY})
    canvas.hand_in(4103, {"double.py": PARTLY + "# Owls\n"})
    canvas.hand_in(4105, {"double.py": RIGHT}, late=True)
    groups = write(tmp_path / "groups.csv", canvas.group_export())
    said = run(canvas.download(), canvas.export(), "--course", "course", "--column", "Lab", "--groups", groups)
    assert "5 needs-review. 1 handed in late." in said

    write(out / "marks.csv", MARKS + "Team_1,style,1.5,Do not print.,2\nOwls,style,1,Terse.,\nu4105,style,2,Neat.,")
    canvas.hand_in(4104, {"double-1.py": RENAMED}, late=True)
    assert "3 graded, 2 needs-review" in run(canvas.download(), canvas.export())
    canvas.import_grades(out / "gradebook-upload.csv")
    canvas.import_zip(out / "feedback-upload.zip")
    assert canvas.grades == {4101: 13, 4102: 13, 4105: 20} and canvas.files.keys() == {4101, 4102, 4105}
    assert re.search(r"Total: 6.5 / 10.*print\(n\)\n#> From staff[^\n]*\n#> Do not print", canvas.text_for(4102), re.S)

    appeal = cli("replay", out / "results/4102.json", "--sandbox=local", "--json", "--hide-secrets")
    assert json.loads(appeal.stdout)[0]["agrees"] and SECRET not in appeal.stdout
    write(out / "overrides.csv", "student,exercise,file,score\n4102,double,,7.25\nOwls,double,2:double-1.py,\n")
    said = run(canvas.download(), canvas.export(), "--overwrite")
    word = re.search(r"4103: needs-review: .*has changed since marks.csv, line 3; .*(seen-\w+)", said)[1]
    marks = (out / "marks.csv").read_text().replace(",line", ",line,confirmed")
    write(out / "marks.csv", marks.replace("Terse.,", f"Terse.,,{word}"))
    said = run(canvas.download(), canvas.export(), "--overwrite")
    assert said.index("Each Student Individually") < said.index("choose Import") < said.index("Re-Upload Submissions")
    canvas.individually = True
    canvas.import_grades(out / "gradebook-upload.csv")
    canvas.import_zip(out / "feedback-upload.zip")

    assert canvas.grades == {4101: 13, 4102: 17.5, 4103: 18, 4104: 18, 4105: 20} and canvas.ignored == []
    assert {id: list(files) for id, files in canvas.files.items()} == {
        id: ["double-1.py" if id in (4103, 4104) else "double.py"] for id in names
    }
    assert "Do not print." in canvas.text_for(4101) and not re.search(r"7\.25|8\.75|Total", canvas.text_for(4101))
    assert "Total: 9 / 10" in canvas.text_for(4104) and "return 2*number" in canvas.text_for(4104)
    assert [id for id in names if "Neat." in canvas.text_for(id)] == [4105]
    assert_no_secret_left(out)
