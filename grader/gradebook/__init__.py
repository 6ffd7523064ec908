"""From an instructor's gradebook export to a file that the LMS can import."""

from grader.gradebook.filling import fill_gradebook
from grader.gradebook.reading import read_gradebook
from grader.gradebook.records import Gradebook, LeftOut, Reason, StudentGrade, Upload

__all__ = ["Gradebook", "LeftOut", "Reason", "StudentGrade", "Upload", "fill_gradebook", "read_gradebook"]
