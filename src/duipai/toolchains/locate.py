"""Finds what the user means by a program: a source file, an executable, or a command with arguments."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from duipai.errors import ConfigError, did_you_mean
from duipai.i18n import _

_PYTHON_COMMAND = re.compile(r"(python|pypy)[\d.]*(\.exe)?|py", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """Names a program before it is built."""

    name: str  # as shown to the user
    path: Path  # a source file or an executable
    arguments: tuple[str, ...] = ()
    home: Path | None = None  # set for a command on PATH: the folder that it was given in
    tool: str | None = None  # the interpreter that the command names
    linked: tuple[Path, ...] = ()  # sources, such as a grader, that are built into the same program
    flags: tuple[str, ...] = ()  # for the compiler, after the user's own
    edits: tuple[tuple[bytes, bytes], ...] = ()  # patterns and their replacements, for the copy that is built


def locate(program: str | Path, *places: Path, words: Iterable[str] = ()) -> Source:
    """Find a program in the first of these folders that has it (by default the current one), or on PATH.

    `words` is what else the user may have misspelt.
    """
    text = os.fspath(program)
    folders = [place.absolute() for place in places] or [Path.cwd()]
    if path := _find_file(text, folders):
        return Source(path.name, path)
    first, *rest = split_command(text) or [""]
    if path := _find_file(first, folders):
        return Source(
            shlex.join([path.name, *rest]).replace("'{seed}'", "{seed}"), path, _anchored(rest, folders)
        )
    if not (command := shutil.which(first)):
        files = sorted(path.name for path in folders[0].iterdir() if path.is_file())
        hint = did_you_mean(first, [*files, *words]) or _("Give a source file, an executable or a command.")
        raise ConfigError(_("There is no file or command called {name}.").format(name=first), hint)
    script = _find_file(rest[0], folders) if rest and _PYTHON_COMMAND.fullmatch(Path(first).name) else None
    if script and script.suffix.lower() == ".py":
        return Source(text, script, _anchored(rest[1:], folders), tool=command)
    return Source(text, Path(command).absolute(), _anchored(rest, folders), home=folders[0])


def split_command(text: str) -> list[str]:
    """Return the words of a command. Quotes group; a backslash is a path separator, never an escape."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        message = _("The command {command} has a quote that is never closed.").format(command=text)
        raise ConfigError(message, _("Close the quote, or remove it.")) from None


def join_command(words: Iterable[str]) -> str:
    """Return the words as they can be typed in this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _find_file(name: str, folders: list[Path]) -> Path | None:
    candidates = (folder / spelling for folder in folders for spelling in (name, f"{name}.exe"))
    return next((Path(os.path.abspath(path)) for path in candidates if os.path.isfile(path)), None)


def _anchored(words: list[str], folders: list[Path]) -> tuple[str, ...]:
    """Give a whole path to each argument that names a file, since programs run in a private folder."""
    return tuple(str(("." in word and _find_file(word, folders)) or word) for word in words)
