import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.report.pages.samples import feedback_saying, overview_saying, parsed

TRICKS = ["<script>", "</pre>", "</title>", "<!--", '" onclick="', "'", "&lt;", "{{ 7 }}", "\u202e", "\ud800", "\0"]
# Line breaks and backticks are left out, as they rightly add lines of code and code in hints.
TEXTS = st.lists(st.sampled_from(TRICKS) | st.characters(exclude_characters="\r\n`"), min_size=1, max_size=8)
both_pages = pytest.mark.parametrize("saying", [feedback_saying, overview_saying])


def structure(html):
    return [(element.tag, list(element.attributes)) for element in parsed(html).descendants()]


@both_pages
@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(text=TEXTS.map("".join))
def test_no_text_changes_the_structure_or_leaves_a_hidden_character(saying, text):
    html = saying(text)
    assert structure(html) == structure(saying("plain"))
    assert not {unicodedata.category(char) for char in set(html) - {"\n"}} & {"Cc", "Cf", "Cs", "Zl", "Zp"}


@both_pages
def test_text_is_shown_as_written_with_hidden_characters_spelt_out(saying):
    assert r"<b>Älpha & 测试</b>\u202e\ud800" in parsed(saying("<b>Älpha & 测试</b>\u202e\ud800")).one("main").text
