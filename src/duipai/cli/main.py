"""The entry point: choose the language and the command."""

import sys
from importlib import import_module

import click

from duipai.cli.frame import choose_language, run_command
from duipai.i18n import _

# Each is the function `command` in the module of its name, imported only when it is used.
_COMMANDS = [
    "stress",
    "judge",
    "run",
    "validate",
    "shrink",
    "shape",
    "make",
    "export",
    "contest",
    "init",
    "doctor",
    "cache",
]
_GROUP_OPTIONS = ("-h", "--help", "--version")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"duipai.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not (args and args[0] in (*_COMMANDS, *_GROUP_OPTIONS)) and not ctx.resilient_parsing:
            args = ["stress", *args]
        return super().parse_args(ctx, args)


def main() -> None:
    arguments = choose_language(sys.argv[1:])
    group = _Commands(
        "duipai",
        help=_("Find the input on which a solution is wrong. With no command, runs stress in this folder."),
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    run_command(click.version_option(package_name="duipai", prog_name="duipai")(group), arguments)
