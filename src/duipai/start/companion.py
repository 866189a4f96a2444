"""A problem as the Competitive Companion browser extension describes it. None of it is trusted."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from duipai.errors import ConfigError
from duipai.folders import SETTINGS_FILE
from duipai.i18n import _

_MOST_SAMPLES = 1000
_MOST_NAME_CHARACTERS = 60
_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]")  # Windows has no folders of these names


@dataclass(frozen=True)
class Posted:
    """Holds a problem that the extension sent, and gives the files for its folder."""

    name: str
    url: str
    samples: tuple[tuple[str, str], ...]
    time_limit_ms: int | None
    memory_limit_mib: int | None
    input_file: str | None
    output_file: str | None
    interactive: bool
    batch: str  # the same for all problems of a contest
    batch_size: int

    @property
    def folder_name(self) -> str:
        words = "-".join(re.findall(r"[^\W_]+", self.name.lower()))[:_MOST_NAME_CHARACTERS].rstrip("-")
        return f"problem-{words}".rstrip("-") if not words or _DEVICE_NAME.fullmatch(words) else words

    @property
    def heading(self) -> str:
        """The comment that opens its settings, and by which its folder is known again."""
        return "# " + "".join(filter(str.isprintable, f"{self.name} {self.url}".strip()))

    def files(self) -> dict[str, str]:
        files = {SETTINGS_FILE: "".join(f"{line}\n" for line in self._settings())}
        for number, (given, answer) in enumerate(self.samples, 1):
            files |= {f"samples/{number}.in": given, f"samples/{number}.ans": answer}
        return files

    def _settings(self) -> Iterator[str]:
        values = {
            "time-limit": self.time_limit_ms and f"{self.time_limit_ms}ms",
            "memory-limit": self.memory_limit_mib and f"{self.memory_limit_mib}m",
            "input-file": self.input_file,
            "output-file": self.output_file,
        }
        yield self.heading
        yield from (f'{key} = "{value}"' for key, value in values.items() if value)


def parse_posted(body: bytes) -> Posted:
    try:
        problem = _typed(json.loads(body), dict)
        tests, batch = _typed(problem["tests"], list), _typed(problem.get("batch") or {}, dict)
        if len(tests) > _MOST_SAMPLES:
            message = _("The problem has more than {count:,} samples.").format(count=_MOST_SAMPLES)
            raise ConfigError(message, _("Download its tests from the judge."))
        return Posted(
            _typed(problem["name"], str)[:200],
            _typed(problem.get("url") or "", str)[:500],
            tuple((_typed(test["input"], str), _typed(test["output"], str)) for test in tests),
            _limit(problem.get("timeLimit"), 3_600_000),
            _limit(problem.get("memoryLimit"), 65_535),
            _file_name(problem.get("input")),
            _file_name(problem.get("output")),
            problem.get("interactive") is True,
            _typed(batch.get("id", ""), str),
            _typed(batch.get("size", 1), int),
        )
    except ValueError, TypeError, KeyError, RecursionError:
        raise ConfigError(
            _("What was sent is not a problem in Competitive Companion's format."),
            _("Update the extension, and press its button on the problem's page."),
        ) from None


def _typed[Value](value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _limit(value: object, most: int) -> int | None:
    """Return a limit, or None for the 0 or null that the extension sends if it could not read one."""
    return round(value) if isinstance(value, int | float) and 1 <= value <= most else None


def _file_name(stream: Any) -> str | None:
    name = _typed(stream or {}, dict).get("fileName")
    return name if isinstance(name, str) and re.fullmatch(r"\w[\w. -]{0,60}\w", name) else None
