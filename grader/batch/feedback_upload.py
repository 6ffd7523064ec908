"""feedback-upload.zip, for the LMS's bulk upload. Only final results go in, and only to an address that is certain."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.batch.canvas_feedback import FeedbackFiles, canvas_files
from grader.batch.loading import Batch
from grader.batch.people import PARTICIPANT, People
from grader.batch.records import Status
from grader.batch.store import FEEDBACK, FEEDBACK_UPLOAD
from grader.gradebook.formats import MOODLE_WORKSHEET
from grader.intake.names import listed
from grader.storage import replacing
from grader.wording import count

_STEPS = {
    "Canvas": 'On the assignment\'s page, choose "Re-Upload Submissions", and give it {}. Each upload adds a comment.',
    "Moodle": 'Choose "Upload multiple feedback files in a zip", and give it {}. Do this after the worksheet: '
    "the zip marks each grade as changed, and Moodle then skips an older worksheet's grades.",
}


class Delivery(NamedTuple):
    about: list[str]
    steps: list[str]


def write_feedback(batch: Batch, people: People, statuses: Mapping[str, Status], titles: Mapping[str, str]) -> Delivery:
    """Call this once the results and pages are written."""
    term, path = batch.term, batch.store.folder / FEEDBACK_UPLOAD
    if term.lms == "Canvas":
        lms, feedback = term.lms, canvas_files(batch, people, statuses, titles)
    elif term.roster.lms == MOODLE_WORKSHEET.lms:
        lms, feedback = "Moodle", _moodle_files(batch, people, statuses)
    else:
        path.unlink(missing_ok=True)
        why = (
            f"For {FEEDBACK_UPLOAD}, give Moodle's grading worksheet once as --gradebook. Only that shows whether the "
            "numbers in the download are students' or groups'."
        )
        return Delivery([why] if term.lms else [], [])

    reached: set[str] = set()
    problems: dict[str, list[str]] = {}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for each in feedback:
            for name, content in each.files.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # with a fixed date
            reached.update(each.students if each.files else ())
            if each.problem:
                problems.setdefault(each.problem, []).extend(each.students)
    if not reached:
        path.unlink()
    about = [
        f"{path}: feedback for {count(len(reached), 'student')}." if reached else "No feedback is ready to upload."
    ]
    if waiting := [id for id, status in statuses.items() if status in ("needs-review", "grader-error")]:
        about.append(f"  left out until the score is final: {listed(waiting)}")
    about += [f"  {problem}: {listed(ids, 50)}" for problem, ids in problems.items()]
    return Delivery(about, [_STEPS[lms].format(path)] if reached else [])


def _moodle_files(batch: Batch, people: People, statuses: Mapping[str, Status]) -> Iterator[FeedbackFiles]:
    """The number is always the worksheet's, since one in the download may be a group's."""
    for id in (id for id, status in statuses.items() if status == "graded"):
        row = people.persons[id].row
        if row is None or PARTICIPANT not in row.ids:
            yield FeedbackFiles([id], {}, f"not found in the worksheet, so send the page from {FEEDBACK}/ yourself")
            continue
        name = re.sub(r"[\W_]+", " ", row.name)[:60].strip() or "Participant"
        # Moodle before 4.1 needs the last underscore, and later releases accept it.
        folder = f"{name}_{row.ids[PARTICIPANT]}_assignsubmission_file_"
        yield FeedbackFiles([id], {f"{folder}/feedback.html": batch.store.page(id).read_bytes()})
