"""What every layer needs in order to speak to the user."""

from collections.abc import Callable

Announce = Callable[[str], None]  # takes a line that is no part of the result, such as a step or a warning


def count(number: float, noun: str) -> str:
    return f"{number:g} {plural(noun) if number != 1 else noun}"


def plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "ch", "sh", "x")) else "s")
