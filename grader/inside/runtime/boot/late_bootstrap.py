"""Brings a Python that missed `sitecustomize` into the grading, when it imports a work function or a service.

Or else it would do its work unseen by the judge, and a right answer would score nothing. See launch.py.
"""

import os
import runpy
import sys


def join(environment: dict[str, str], module: str) -> None:
    own_path = list(sys.path)
    os.environ.update(environment)
    runpy.run_path(os.path.join(os.path.dirname(__file__), "sitecustomize.py"))
    sys.path[:] = dict.fromkeys([*own_path, *sys.path])
    from grader.inside.runtime.services import connect_module

    connect_module(sys.modules[module])
