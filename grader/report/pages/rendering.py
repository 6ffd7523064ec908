"""Fills the templates. Every value that they show is made harmless and escaped here."""

import base64
import functools
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.report.text import harmless


def render(page: str, *, scripted: bool = False, **values: object) -> str:
    """A page is a template, a style sheet and perhaps a script, all of one name."""
    style, style_hash = _inline("base.css", f"{page}.css")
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


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
