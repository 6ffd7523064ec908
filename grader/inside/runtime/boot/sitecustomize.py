"""Python runs this first in each interpreter that is started for the submission."""

import os
import sys

sys.path.insert(0, os.path.normpath(os.path.join(__file__, "../../../../..")))
from grader.inside.bytecode import import_from_bundle

del sys.path[0]
import_from_bundle()
from grader.inside.runtime.interpreter import start_interpreter  # noqa: E402

start_interpreter()
