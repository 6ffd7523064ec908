"""Help for a mistyped name."""

import difflib
from collections.abc import Iterable


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence with a leading space, or nothing."""
    by_lower_case = {name.lower(): name for name in names}
    digits = "".join(filter(str.isdigit, typed)).lstrip("0")
    same_number = [name for name in by_lower_case if digits and "".join(filter(str.isdigit, name)) == digits]
    close = same_number or difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""
