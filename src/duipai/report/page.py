"""Renders self-contained HTML pages.

A template under `pages/` extends `frame.html`; all values are escaped.
"""

from jinja2 import Environment, PackageLoader, StrictUndefined

from duipai.i18n import _, chosen_language
from duipai.report.terminal import plain, verdict_name
from duipai.units import format_bytes, format_seconds


def render_page(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("duipai.report", "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.globals.update(_=_, language=chosen_language())
    environment.filters.update(seconds=format_seconds, bytes=format_bytes, verdict_name=verdict_name)
    return environment.get_template(template).render(values)


def _visible(value: object) -> object:
    """Spell out control characters, as in the terminal. Markup from a template is left alone."""
    return plain(value).plain if type(value) is str else value
