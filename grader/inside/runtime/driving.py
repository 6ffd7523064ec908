"""What an exercise's driver.py may import."""

from grader.inside.link import ask


def mark(name: str) -> None:
    """Have the judge note the time of a named event."""
    ask("mark", name)
