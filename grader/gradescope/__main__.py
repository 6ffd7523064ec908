"""`python -m grader.gradescope prepare|run`. Gradescope shows what this prints to staff alone."""

import sys
import traceback

from grader.errors import GradeError, GraderFailure
from grader.gradescope.autograder import prepare, run

if __name__ == "__main__":
    try:
        {"prepare": prepare, "run": run}[sys.argv[1]]()
    except Exception as error:
        print(error if isinstance(error, GradeError) else traceback.format_exc(), file=sys.stderr)
        print("Nothing was scored, and no results.json was written. Fix the cause, then regrade.", file=sys.stderr)
        sys.exit(GraderFailure.exit_status)
