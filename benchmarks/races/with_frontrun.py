"""python with_frontrun.py PROGRAM TIMES, in an environment that has frontrun. Prints whether it found a fault."""

import importlib
import operator
import sys

frontrun, programs = map(importlib.import_module, ("frontrun", "programs"))
program = getattr(programs, sys.argv[1])
for _ in range(int(sys.argv[2])):
    # Its quickest settings that still give one explained failure, as ours does.
    result = frontrun.explore(
        setup=program,
        workers=[getattr(program, name) for name in program.threads],
        invariant=operator.methodcaller("is_right"),
        detect_io=False,
        reproduce_on_failure=0,
    )
    print(not result.property_holds, result.num_explored)
