"""The forms in which two spellings of one id, or of one name, are equal."""

import re
import unicodedata

# Only the accents of European scripts: the marks of others, such as Devanagari's vowels, are letters.
_ACCENTS_AND_APOSTROPHES = re.compile("[\u0300-\u036f'\u2019]")
_BETWEEN_WORDS = re.compile(r"[\s,._()\-]+")


def comparable_id(value: str) -> str:
    value = unicodedata.normalize("NFC", value).strip().removeprefix("#").casefold()
    # A spreadsheet drops leading zeros, from either side.
    return (value.lstrip("0") or value) if value.isdecimal() else value


def name_words(name: str) -> list[str]:
    plain = _ACCENTS_AND_APOSTROPHES.sub("", unicodedata.normalize("NFKD", name)).casefold()
    return [word for word in _BETWEEN_WORDS.split(plain) if word]


def name_spellings(name: str) -> set[str]:
    """The words in any order, and run together as Canvas file names and folder names have them."""
    words = name_words(name)
    last, _, first = name.partition(",")
    return {" ".join(sorted(words)), "".join(words), "".join(name_words(f"{first} {last}"))} - {""}
