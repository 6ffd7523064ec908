"""Python runs this first in each of the submission's interpreters, spawned workers included."""

import os
import sys

sys.path.insert(0, os.path.normpath(os.path.join(__file__, "../../../..")))
from grader.inside.runtime.interpreter import prepare_interpreter

del sys.path[0]
prepare_interpreter()
