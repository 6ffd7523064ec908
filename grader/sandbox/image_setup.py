"""The script that turns a container into the sandbox image. It runs there, on the image's Python.

It prints a description of that Python, unpacks the tar archive on its standard input into the folder that its
argument names, and prints "done". It compiles everything, since the root is read-only during a grading.
"""

import compileall
import json
import os
import platform
import re
import shutil
import sys
import tarfile

STANDARD_LIBRARY = os.path.dirname(os.__file__)


def compile_folder(folder: str) -> None:
    compileall.compile_dir(folder, quiet=2, workers=0, rx=re.compile("/(tests?|idlelib|site-packages)/"))


def main(root: str) -> None:
    library, version = platform.libc_ver()
    glibc = version if library == "glibc" else None
    print(json.dumps([*sys.version_info[:2], platform.machine(), glibc]), flush=True)
    judge = os.path.join(root, "grader")
    upgrade = os.path.exists(judge)
    if upgrade:
        shutil.rmtree(judge)
    else:  # official images have no compiled standard library; the host fetches the packages meanwhile
        compile_folder(STANDARD_LIBRARY)
    with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as archive:
        for entry in archive:
            path = os.path.join(root, entry.name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with archive.extractfile(entry) as source, open(path, "wb") as target:  # type: ignore[union-attr]
                shutil.copyfileobj(source, target)
    compile_folder(judge if upgrade else root)
    sys.path.insert(0, root)
    from grader.inside.bundling import write_bundle

    write_bundle([STANDARD_LIBRARY, root])
    print("done")


if __name__ == "__main__":
    main(sys.argv[1])
