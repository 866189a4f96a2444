"""Chooses the language and the command, as the entry point."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from duipai.cli.examples import epilog_for
from duipai.cli.frame import choose_language, run_command
from duipai.errors import ConfigError, did_you_mean
from duipai.i18n import _

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each is the function `command` in the module of its name, imported only when it is used.
_COMMANDS = [
    "stress",
    "judge",
    "run",
    "validate",
    "verify",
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
        return _command(cmd_name) if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # While a shell completes the first word, it may yet become a command.
        if args[0] not in (*_COMMANDS, *_GROUP_OPTIONS) if args else not ctx.resilient_parsing:
            if args and not (args[0].startswith("-") or ctx.resilient_parsing):
                _require_problem(*args[:2])
            args = ["stress", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """The first word is a command, or else an option or the folder of stress."""
        own = super().shell_complete(ctx, incomplete)
        stress = _command("stress")
        if incomplete.startswith("-"):
            return list({each.value: each for each in own + stress.shell_complete(ctx, incomplete)}.values())
        return own or stress.params[0].shell_complete(ctx, incomplete)


def _require_problem(word: str, following: str = "") -> None:
    """Refuse a first word that is no command, folder or problem, before Click blames the later words."""
    from duipai.workspace.evidence import FolderEvidence
    from duipai.workspace.settings import existing_folder, load_problem_settings

    if os.path.isdir(word):
        return
    if os.path.isfile(word) and os.path.isfile(following):
        existing_folder(word)  # its error says how to name several programs
    try:
        settings = load_problem_settings(word)
        FolderEvidence(settings.folder, settings).asked_for(settings.problem or word)
    except ConfigError:
        if not os.path.exists(word) and (hint := did_you_mean(word, _COMMANDS)):
            raise ConfigError(_("There is no command or folder {name}.").format(name=word), hint) from None
        raise


def _command(name: str) -> click.Command:
    command: click.Command = import_module(f"duipai.cli.{name}").command
    command.epilog = epilog_for(name)
    command.short_help = command.help  # or the list of commands would cut it short
    return command


def all_commands() -> click.Group:
    group = _Commands(
        "duipai",
        help=_("Find the input on which a solution is wrong. With no command, runs stress in this folder."),
        epilog=epilog_for(""),
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    return click.version_option(package_name="duipai", prog_name="duipai")(group)


def main() -> None:
    arguments = choose_language(sys.argv[1:])
    run_command(all_commands(), arguments)
