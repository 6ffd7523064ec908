"""Reading an LMS download: who handed in what. Students' files are only ever data, held in memory."""

from grader.intake.download import Download, read_download, read_one_student
from grader.intake.records import Answer, HandIn, Wanted, normal_id, stub_key, stub_versions, wanted_for

__all__ = [
    "Answer",
    "Download",
    "HandIn",
    "Wanted",
    "normal_id",
    "read_download",
    "read_one_student",
    "stub_key",
    "stub_versions",
    "wanted_for",
]
