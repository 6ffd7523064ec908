"""solutions/NAME/equivalent.yaml: the mutants that the author says are still right, each with a reason."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import yaml
from msgspec import Struct

from grader.errors import CourseError

EQUIVALENTS = "equivalent.yaml"


class Equivalent(Struct, frozen=True, forbid_unknown_fields=True):
    reference: str
    mutant: str
    reason: str | None = None


def read_equivalents(path: Path) -> list[Equivalent]:
    if not path.exists():
        return []
    try:
        return msgspec.convert(yaml.load(path.read_bytes(), yaml.CSafeLoader) or [], list[Equivalent])
    except (OSError, ValueError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise CourseError(
            f"{path}: {' '.join(str(error).split())}. Each entry has `- reference:`, `mutant:` and `reason:`. "
            "Put a reason in quotes if it has a colon or begins with a symbol."
        ) from None


def entries_to_paste(mutants: Iterable[tuple[str, str]]) -> str:
    """Each is a reference's name and a mutant's. The file is a flat list, so these can be added at its end."""
    entries = [{"reference": reference, "mutant": mutant, "reason": ""} for reference, mutant in mutants]
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=1000).rstrip()
