"""Values and scenarios in a few words that are the same for every seed."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

from grader.grading.execution import Execution, Staged
from grader.grading.reports import Opaque
from grader.inside.protocol.host import Attempt
from grader.inside.settings import TICKS_PER_SECOND
from grader.wording import count

MAX_ITEMS, MAX_CHARACTERS = 8, 60
_SECRET = re.compile(r"-[0-9a-f]{24}\b")
_ORIGIN = re.compile(r"^http://127\.0\.0\.1:\d+")
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}


def show(value: Any, execution: Execution | None, depth: int = 0) -> str:
    """As Python would print it, but short, and with names in place of staged inputs and their answers."""
    if isinstance(value, Opaque):
        return value.description if value.is_repr else f"<{value.description}>"
    if type(type(value)).__name__ == "StandInType":  # asking it would run the submission's code
        return f"<{type(value).__name__[:MAX_CHARACTERS]}>"
    if type(value) in (set, frozenset) and not value:
        return "set()"
    if brackets := _BRACKETS.get(type(value)):
        shown = MAX_ITEMS >> depth
        items = [show(item, execution, depth + 1) for item in list(value)[:shown]]
        if isinstance(value, dict):
            items = [
                f"{key}: {show(item, execution, depth + 1)}" for key, item in zip(items, value.values(), strict=False)
            ]
        elif isinstance(value, set | frozenset):
            items = sorted(show(item, execution, depth + 1) for item in list(value)[:1000])[:shown]
        more = [f"... {len(value) - shown} more" if shown else "..."] * (len(value) > shown)
        return f"{brackets[0]}{', '.join(items + more)}{',' * (type(value) is tuple and len(value) == 1)}{brackets[1]}"
    if isinstance(value, str) and execution and (name := _name_of(value, execution)):
        return f"<{name}>"
    if isinstance(value, int) and abs(value) > 10**MAX_CHARACTERS:
        return "<a huge number>"
    if callable(value) or " object at 0x" in repr(value)[-40:]:
        return getattr(value, "__name__", None) or f"<{type(value).__name__}>"
    text = without_secrets(repr(value[: 4 * MAX_CHARACTERS] if isinstance(value, str | bytes) else value))
    return text if len(text) <= MAX_CHARACTERS else f"{text[: MAX_CHARACTERS - 3]}..."


def show_difference(actual: Any, expected: Any, execution: Execution | None) -> tuple[str, str]:
    """Of two long lists, strings or dictionaries, the part where they first differ."""
    if type(actual) is type(expected) is str and show(actual, execution) == show(expected, execution):
        start = max(0, _first_difference(actual, expected) - MAX_CHARACTERS // 3)
        return f"...{show(actual[start:], execution)}", f"...{show(expected[start:], execution)}"
    if type(actual) is type(expected) is dict and max(len(actual), len(expected)) > MAX_ITEMS // 2:
        keys = (
            key
            for key in (*expected, *actual)
            if key not in actual or key not in expected or actual[key] != expected[key]
        )
        shown = list(dict.fromkeys(islice(keys, 3)))
        got, wanted = (show({key: each[key] for key in shown if key in each}, execution) for each in (actual, expected))
        return f"{got}, among others", f"{wanted}, among others"
    if not (type(actual) is type(expected) is list and max(len(actual), len(expected)) > MAX_ITEMS // 2):
        return show(actual, execution), show(expected, execution)
    start = _first_difference(actual, expected)

    def part(items: list[Any]) -> str:
        shown = [show(item, execution, 1) for item in items[start : start + 3]]
        rest = len(items) - start - len(shown)
        return f"[{', '.join([f'... {start} right'] * (start > 0) + shown + [f'... {rest} more'] * (rest > 0))}]"

    return part(actual), part(expected)


def _first_difference(actual: Sequence[Any], expected: Sequence[Any]) -> int:
    pairs = zip(actual, expected, strict=False)
    return next((at for at, (one, other) in enumerate(pairs) if one != other), min(len(actual), len(expected)))


def without_secrets(text: str) -> str:
    return re.sub(r"(?<=127\.0\.0\.1):\d+", "", _SECRET.sub("", text))


def show_call(function: str, arguments: Sequence[Any], execution: Execution | None = None) -> str:
    return f"{function}({', '.join(show(each, execution, 1) for each in arguments)})"


def describe_call(function: str, arguments: Sequence[Any], driver: str | None, execution: Execution) -> str:
    """Such as "fetch_all([<request 1>, <request 2>]), with 2 requests of 1 s, 0.5 s (fails)"."""
    call = f"{function}, run by `{driver}`" if driver else show_call(function, arguments, execution)
    if execution.is_sequence:
        call = f"{', then '.join(show_call(function, each, execution) for each in arguments)}, in one process"
    nouns: dict[str, list[Staged]] = {}
    for staged in execution.staged.values():
        nouns.setdefault(staged.noun, []).append(staged)
    work = [f"{count(len(each), noun)} of {_durations(each)}" for noun, each in list(nouns.items())[:3]]
    return f"{call}, with {'; '.join(work)}" if work else call


def _durations(staged: list[Staged]) -> str:
    texts = [", then ".join(map(_attempt, each.task.attempts)) for each in staged]
    texts = [f"({text})" if ", then" in text else text for text in texts]
    groups = [
        text + (f" ({times} times)" if (times := len(list(same))) > 1 and times < len(texts) else "")
        for text, same in groupby(texts)
    ]
    return ", ".join(groups[:MAX_ITEMS] + ["..."] * (len(groups) > MAX_ITEMS))


def _attempt(attempt: Attempt) -> str:
    seconds = (
        f"{round(attempt.ticks / TICKS_PER_SECOND, 2):g} s"
        if attempt.ticks >= 10_000
        else f"{attempt.ticks / TICKS_PER_SECOND:g} s"
    )
    return seconds if attempt.fate == "answers" else f"{seconds} and {attempt.fate}"


def _name_of(text: str, execution: Execution) -> str:
    key = _ORIGIN.sub("", text)
    if key in execution.staged and re.search(r"[0-9a-f]{8}", key):  # other keys are the author's, and say more
        return execution.names[key]
    answers = (key for key, staged in execution.staged.items() if staged.answer == text and _SECRET.search(text))
    return next((f"answer to {execution.names[key]}" for key in answers), "")
