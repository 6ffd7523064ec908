"""Starting the judge. This is the only module that knows both the judge and the Python runtime."""

import gc
import sys

from grader.inside.bytecode import import_from_bundle


def main(parent_folder: str, mode: str = "") -> None:
    """`mode` is "portable", the id of the user that the submission is to run as, or nothing."""
    import_from_bundle()
    if mode == "portable":
        from grader.inside.judge.host import serve
        from grader.inside.judge.portable import SpawnedProgram, host_lines
        from grader.inside.judge.resources import Resources
        from grader.inside.runtime.launch import PYTHON

        resources = Resources(parent_folder, None, portable=True)
        serve(host_lines(), lambda load: SpawnedProgram(PYTHON, load, resources), resources)

    gc.disable()  # imports make no garbage
    from grader.inside.runtime.zygote import start_zygote

    zygote = start_zygote()  # before the other imports, which it must not inherit
    from grader.inside.judge.host import serve
    from grader.inside.judge.linux.program import ForkedProgram
    from grader.inside.judge.resources import Resources
    from grader.inside.runtime.launch import PYTHON

    gc.freeze()
    gc.enable()
    resources = Resources(parent_folder, int(mode) if mode else None, portable=False)
    serve(iter(sys.stdin.buffer), lambda load: ForkedProgram(zygote, PYTHON, load, resources), resources)
