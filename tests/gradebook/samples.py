"""One class of three as each LMS exports it. Only Gamma has a score."""

import csv
import io

from grader.gradebook import StudentGrade, fill_gradebook, read_gradebook

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Lab 1 (9033),Lab 2 (9034),Current Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,10.00,20.00,(read only)
"Alpha, Student",101,0071,salpha,A,quiet,9.00,,90.00
"Béta, Student",102,0072,sbeta,A,,8.00,,80.00
"Gamma, Student",103,0073,sgamma,B,,7.00,12.50,65.00
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 501,Student Alpha,salpha@example.edu,Submitted for grading,,20.00,Yes,-,"Good
start"
Participant 502,Student Béta,sbeta@example.edu,No submission,,20.00,Yes,-,
Participant 503,Student Gamma,sgamma@example.edu,Submitted for grading,12.50,20.00,Yes,"4 May 2031, 9:05 PM",
"""
MOODLE_GRADEBOOK = """\
First name,Last name,ID number,Email address,Assignment: Lab 2 (Real),Assignment: Lab 2 (Letter),\
Course total (Real),Last downloaded from this course
Student,Alpha,0071,salpha@example.edu,-,-,9.00,1930000000
Student,Béta,0072,sbeta@example.edu,-,-,8.00,1930000000
Student,Gamma,0073,sgamma@example.edu,12.50,D,19.50,1930000000
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 30 Score] |1",\
"Essay [Total Pts: 10 Letter] |2","Lab 2 [Total Pts: 20 Score] |3"
"Alpha","Student","salpha","0071","9.00","A","Needs Grading"
"Béta","Student","sbeta","0072","8.00","B",""
"Gamma","Student","sgamma","0073","19.50","C","12.50"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Lab 2 Points Grade <Numeric MaxPoints:20 Weight:10>,\
Lab 2 Scheme Symbol,Oral Points Grade <PassFail MaxPoints:5>,End-of-Line Indicator
#0071,#salpha,Alpha,Student,,,5,#
#0072,#sbeta,Béta,Student,,,5,#
#0073,#sgamma,Gamma,Student,12.5,D,0,#
"""


def hand_in(student_id, name="", fraction=0.5, handed_in=True, **aliases):
    return StudentGrade(student_id, name or student_id, aliases, fraction, handed_in)


def read(folder, export, column="Lab 2", column_max=None, encoding="utf-8-sig"):
    path = folder / "export.csv"
    path.write_bytes(export.encode(encoding))
    return read_gradebook(path, "Grade" if export.startswith("Identifier") else column, column_max)


def fill(folder, export, *grades, overwrite=False, zero_missing=False):
    gradebook = read(folder, export, column_max=20)
    return fill_gradebook(gradebook, grades, overwrite=overwrite, zero_missing=zero_missing)


def canvas_scores(upload):
    _, *rows = csv.reader(io.StringIO(upload.content.decode()))
    return {row[1]: row[-1] for row in rows}


def reasons(upload):
    return {each.student: each.reason for each in upload.left_out}
