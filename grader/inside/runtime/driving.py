"""What an exercise's driver.py may import."""

from grader.inside.protocol.process import Mark
from grader.inside.runtime import link


def mark(name: str) -> None:
    """Have the judge note the time of a named event."""
    link.clock.send(Mark(str(name)))
