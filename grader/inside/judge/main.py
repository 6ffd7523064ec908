"""Starting the judge on this system."""

import gc
import sys

from grader.inside.bytecode import import_from_bundle


def main(parent_folder: str, mode: str = "") -> None:
    """`mode` is "portable", the id of the user that the submission is to run as, or nothing."""
    import_from_bundle()
    if mode == "portable":
        from grader.inside.judge.portable import SpawnedProgram, host_messages
        from grader.inside.judge.premises import Premises
        from grader.inside.judge.service import serve

        serve(host_messages(), SpawnedProgram, Premises(parent_folder, None, portable=True))

    gc.disable()  # imports make no garbage; each nursery does as we do below
    from grader.inside.judge.linux.founder import start_founder

    founder = start_founder()  # before all other imports, which it must not inherit
    from grader.inside.judge.linux.program import ForkedProgram
    from grader.inside.judge.premises import Premises
    from grader.inside.judge.service import serve

    gc.freeze()
    gc.enable()
    premises = Premises(parent_folder, int(mode) if mode else None, portable=False)
    serve(sys.stdin.buffer, lambda load, premises: ForkedProgram(founder, load, premises), premises)
