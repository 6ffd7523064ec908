"""One call in an interpreter of its own, where there is no nursery to fork from."""

from typing import NoReturn

from grader.inside.runtime.caller import call_submission
from grader.inside.runtime.warming import warm_up
from grader.inside.settings import Settings


def main(preload: list[str]) -> NoReturn:
    settings = Settings.from_environment()
    warm_up(settings, preload, "spawn")
    call_submission(settings)
