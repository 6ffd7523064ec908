"""Fills the templates. Every value that they show is made harmless and escaped here."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.report.pages.playback import frames
from grader.report.story import effect_of, thread_names
from grader.report.text import GATED, after_hand_in, comparison, harmless


def render(page: str, *, styles: Sequence[str] = (), scripted: bool = False, **values: object) -> str:
    """A page is a template, a style sheet and perhaps a script, all of one name. `styles` are further sheets."""
    style, style_hash = _inline("base.css", *styles, f"{page}.css")
    script, script_hash = _inline(f"{page}.js") if scripted else ("", "'none'")
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; style-src {style_hash}; script-src {script_hash}"
    )
    return _TEMPLATES.get_template(f"{page}.html").render(values, style=style, script=script, policy=Markup(policy))


@functools.cache
def _inline(*names: str) -> tuple[Markup, str]:
    """The files' text, and the hash by which the content security policy admits it."""
    text = "".join(files(__package__).joinpath("templates", name).read_text("utf-8") for name in names)
    return Markup(text), f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _shown(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return harmless(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def templates(*packages: str) -> Environment:
    """The templates of those packages, which may use the macros of this one."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "after_hand_in": after_hand_in,
        "comparison": comparison,
        "effect_of": effect_of,
        "frames": frames,
        "gated": GATED,
        "thread_names": thread_names,
    }
    return environment


_TEMPLATES = templates()
