"""The commands of a script, in order, with the files and pipes between them."""

import re
from dataclasses import dataclass, field

# Private-use characters pass through a shell's parser as ordinary letters.
UNKNOWN = "\ue000"  # a value that only running would tell, such as the loop's counter
_PIPE = "\ue001"
_COUNTER = r"\b(\w+)\s*(?:\+\+|\+=)|\+\+\s*(\w+)|\b(\w+)\s*=[^=\n;]{0,20}\b\3\b[^\n;]{0,5}\+"
_MOST_STEPS = 20_000
_LONGEST_VALUE = 2000
_LARGEST_DRAWN_SIZE = 500  # a draw from a wider range is rather a seed


class TooLongError(Exception):
    """Following the script would take more work than any real loop needs."""


@dataclass
class Command:
    words: list[str]
    stdin: str | None  # the name of a file or a pipe
    stdout: str  # the same; a pipe that nobody reads stands for the terminal
    label: str = ""  # the variable that holds its output


@dataclass
class ScriptFacts:
    """Holds the commands and the variables that have been found in a script so far."""

    text: str
    commands: list[Command] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    _steps: int = 0

    def __post_init__(self) -> None:
        self._counters = {name for names in re.findall(_COUNTER, self.text) for name in names}

    def step(self) -> None:
        """Count a piece of work, since functions that call each other can multiply without end."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooLongError

    def run(self, words: list[str], stdin: str | None = None, stdout: str | None = None) -> str:
        """Add a command, and return the name of its output."""
        self.commands.append(Command(words, stdin, stdout or f"{_PIPE}{len(self.commands)}{_PIPE}"))
        return self.commands[-1].stdout

    def assign(self, name: str, value: str) -> None:
        changes = name in self._counters and value.isdigit()
        self.variables[name] = UNKNOWN if changes or len(value) > _LONGEST_VALUE else value
        if is_pipe(value) and (command := self.writer_of(value)):
            command.label += f" {name}"

    def value_of(self, name: str) -> str:
        return self.variables.get(name, UNKNOWN)

    def writer_of(self, output: str) -> Command | None:
        return next((command for command in reversed(self.commands) if command.stdout == output), None)


def is_pipe(name: str) -> bool:
    return name.startswith(_PIPE)


def without_pipes(word: str) -> str:
    """Return the word with each command's output in it made unknown."""
    return re.sub(rf"{_PIPE}\d+{_PIPE}", UNKNOWN, word)


def arithmetic(expression: str) -> str:
    """Return the largest value of a small size that is drawn, as in `RANDOM % 10 + 1`, or else UNKNOWN."""
    drawn = re.fullmatch(r"(?:(\d+)\+)?\(*[^%+]+%\(*(\d+)\)*(?:\+(\d+))?", re.sub(r"\s", "", expression))
    if not drawn or int(drawn[2]) > _LARGEST_DRAWN_SIZE:
        return UNKNOWN
    return str(sum(map(int, drawn.groups("0"))) - 1)


def formatted(template: str, values: list[str]) -> str:
    """Return the text that `printf` makes of these."""
    rest = iter(values)
    return re.sub(r"%[\d.]*(?:I64|l*)[a-z]", lambda _found: next(rest, UNKNOWN), template)
