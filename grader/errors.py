"""Failures that are not a student's score. Each message names the cause and the next step."""


class GradeError(Exception):
    exit_status: int


class UsageError(GradeError):
    """A wrong call, or an input that cannot be used as it is."""

    exit_status = 2


class CourseError(UsageError):
    """A manifest or a hidden suite is broken."""


class GraderFailure(GradeError):
    """The grader could not do its job, so there is no verdict."""

    exit_status = 3


class SandboxUnavailable(GraderFailure):
    """This kind of sandbox cannot be started here."""
