"""From an instructor's gradebook export to a file that the LMS can import."""

from grader.gradebook.filling import fill_gradebook
from grader.gradebook.matching import match_students
from grader.gradebook.reading import read_gradebook
from grader.gradebook.records import Gradebook, ImportFile, LeftOut, Reason, StudentGrade

__all__ = [
    "Gradebook",
    "ImportFile",
    "LeftOut",
    "Reason",
    "StudentGrade",
    "fill_gradebook",
    "match_students",
    "read_gradebook",
]
