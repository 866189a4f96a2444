"""Makes Click speak Chinese: its own words, and help that wraps by the width of characters."""

from collections.abc import Iterable

import click
from click import core, decorators, exceptions, formatting, parser, types

from duipai.i18n import _, ngettext


class _WideFormatter(click.HelpFormatter):
    """Wraps Chinese help. Click would count a wide character as one column, and break only at spaces."""

    def write_heading(self, heading: str) -> None:
        self.write(f"{' ' * self.current_indent}{heading}：\n")

    def write_text(self, text: str) -> None:
        super().write_text(text if "\b" in text else _wrapped(text, self.width - self.current_indent))

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        texts = dict(rows)
        taken = self.current_indent + min(max(map(len, texts)), col_max) + col_spacing
        wrapped = [(term, _wrapped(text, self.width - taken)) for term, text in texts.items()]
        super().write_dl(wrapped, col_max, col_spacing)


def _wrapped(text: str, width: int) -> str:
    from duipai.report.terminal import new_console, plain, wrapped

    lines = wrapped(plain(text), width).wrap(new_console(), width)
    # Click leaves a paragraph that opens with \b as it is.
    return "\n".join(["\b", *(line.plain.rstrip() for line in lines)])


def translate_click() -> None:
    # Click's gettext follows only the environment, which the user's compilers and programs would inherit.
    for module in (core, decorators, exceptions, formatting, parser, types):
        vars(module).update(_=_, ngettext=ngettext)
    click.Context.formatter_class = _WideFormatter
