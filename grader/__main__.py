import os
import sys

# `python -m` puts the current folder on the path, where a student's yaml.py would be taken for ours.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

if __name__ == "__main__":
    from grader.cli.main import main

    main()
