"""Dates and time zones, as staff type them and as Moodle and spreadsheets write them."""

import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from grader.suggestions import did_you_mean

MAX_LENGTH = 100
END_OF_DAY = time(23, 59)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"\A(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_OFFSET = r"(?:utc|gmt)?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?|z|utc|gmt"
_CLOCK = re.compile(
    r"(?:[ ,]+(?:at )?|(?<=\d)t)(?P<hour>\d\d?)(?=:| ?[ap]\.?m)(?::(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?)?"
    rf"(?: ?(?P<half>[ap])\.?m\.?)? ?(?P<zone>{_OFFSET})?\Z"
)
_ADVICE = "write it like 2031-03-04 23:59"


def parse_time(text: str) -> datetime:
    """To the minute. A date alone means the end of that day. The message of the ValueError names the text."""
    plain = _WEEKDAY.sub("", " ".join(text[:MAX_LENGTH].lower().split()))
    clock = _CLOCK.search(plain)
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", plain[: clock and clock.start()]))
    if readings := _dates(parts, dotted="." in plain[: clock and clock.start()]):
        if len(readings) > 1:
            raise ValueError(f"in {text!r}, either number could be the month; {_ADVICE}")
        try:
            return datetime.combine(datetime(*readings.pop()), _time_of_day(clock) if clock else END_OF_DAY)
        except (ValueError, OverflowError):
            pass
    raise ValueError(f"{text[:MAX_LENGTH]!r} is not a date that can be read; {_ADVICE}")


def parse_zone(text: str) -> tzinfo:
    """A name such as Europe/Berlin, in any case, or an offset such as +01:00."""
    if offset := re.fullmatch(_OFFSET, text.strip().lower()):
        return _fixed_zone(offset)
    # Names such as CET and EST are left out: they do not say whether summer time applies.
    names = {name.lower(): name for name in available_timezones() if "/" in name}
    if name := names.get(typed := text.strip().lower().replace(" ", "_")):
        return ZoneInfo(name)
    if not names:
        raise ValueError("this machine has no list of time zones; run `pip install tzdata`")
    city = next((f" Did you mean {name}?" for key, name in names.items() if key.endswith(f"/{typed}")), "")
    raise ValueError(
        f"there is no time zone {text!r}.{city or did_you_mean(text, names.values())} "
        "Give a name such as Europe/Berlin, or an offset such as +01:00"
    )


def _dates(parts: list[str], dotted: bool) -> set[tuple[int, int, int]]:
    """Each year, month and day that the words and numbers can mean."""
    if len(parts) != 3:
        return set()
    numbers = [int(part) if part.isdecimal() else _month(part) for part in parts]
    first, second, third = numbers
    if re.fullmatch(r"[12]\d{3}", parts[0]) and parts[2].isdecimal():
        return {(first, second, third)}
    if not re.fullmatch(r"[12]\d{3}", parts[2]):
        return set()
    if not parts[0].isdecimal():
        return {(third, first, second)} if parts[1].isdecimal() else set()
    if dotted or not parts[1].isdecimal():
        return {(third, second, first)}
    return {(third, month, day) for month, day in ((first, second), (second, first)) if month <= 12}


def _month(word: str) -> int:
    """0 if the word is none."""
    return next((n for n, name in enumerate(_MONTHS.split(), 1) if len(word) > 2 and name.startswith(word)), 0)


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    return time(hour, int(clock["minute"] or 0), tzinfo=_fixed_zone(clock) if clock["zone"] else None)


def _fixed_zone(offset: re.Match[str]) -> tzinfo:
    if not offset["sign"]:
        return UTC
    if int(offset["hours"]) > 14:
        raise ValueError(f"no time zone is {offset['hours']} hours from UTC")
    distance = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
    return timezone(-distance if offset["sign"] == "-" else distance)
