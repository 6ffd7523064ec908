"""Gradescope: a folder for each submission, and a YAML file that says whose it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import takewhile

import msgspec
import yaml

from grader.intake.layouts.upload import Layout, Upload, as_named
from grader.intake.tree import File, Node, Refused, reading

_METADATA = "submission_metadata.yml"
_BULKY_KEYS = (":results", ":history")


class _RubyHash(msgspec.Struct, rename=lambda name: f":{name}"):
    pass


class _Submitter(_RubyHash):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Entry(_RubyHash):
    submitters: list[_Submitter] = []
    created_at: str = ""


def read(nodes: list[Node]) -> Layout:
    by_name = {node.name: node for node in nodes}
    metadata = by_name.pop(_METADATA, None)
    if not isinstance(metadata, File):
        return Layout("Gradescope", [], nodes)
    uploads = []
    for key, entry in _entries(metadata).items():
        node = by_name.pop(key, None)
        content = as_named(node, None) if node else None
        review = "" if node else f"The export lacks {key}. Export the submissions again."
        if not entry.submitters:
            review = f"The export does not say who handed in {key}."
        for place, person in enumerate(entry.submitters or [_Submitter()], 1):
            student_id = person.sid or person.email or f"{key}-{place}"
            aliases = {"sis_id": person.sid, "email": person.email}
            at = _time(entry.created_at)
            uploads.append(Upload(student_id, person.name, content, aliases, at, review=review, shared_as=key))
    return Layout("Gradescope", uploads, list(by_name.values()))


def _entries(metadata: File) -> dict[str, _Entry]:
    with reading(_METADATA), metadata.open() as stream:
        try:
            events = yaml.parse(stream, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            return msgspec.convert(_value(first, events, {}) if first else {}, dict[str, _Entry])
        except (yaml.YAMLError, msgspec.ValidationError, TypeError) as error:
            cause = " ".join(str(error).split())
            raise Refused(f"{_METADATA} is damaged ({cause}), so export the submissions again") from None


def _value(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, object]) -> object:
    """Unlike `safe_load`, this keeps an id such as 0123 as text, and drops test results as it goes."""
    value: object
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "", "")
    if isinstance(event, yaml.ScalarEvent):
        value = "" if not event.style and event.value in ("~", "null") else event.value
    else:
        inside = takewhile(lambda inner: not isinstance(inner, yaml.CollectionEndEvent), events)
        value = items = [_value(inner, events, anchors) for inner in inside]
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(items[::2], items[1::2], strict=True)
            value = {key: item for key, item in pairs if key not in _BULKY_KEYS and item != ""}
    if isinstance(event, yaml.NodeEvent) and event.anchor:
        anchors[event.anchor] = value
    return value


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    return None
