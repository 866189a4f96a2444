"""Reads the solutions that `duipai.toml` declares, under `[solutions]` or as `wrong`."""

from collections.abc import Iterator
from pathlib import Path

from duipai.folders import Folder
from duipai.formats.expectations import REJECTED, parse_expectation
from duipai.formats.problem import FULL_SCORE, Solution
from duipai.workspace.settings import Settings


def declared_in(settings: Settings) -> Iterator[Solution]:
    """Yield each declared solution. A file's own entry wins over a pattern such as `wrong/*.cpp`."""
    folder, declared = Folder(settings.folder), dict[Path, str]()
    for name, word in sorted(settings.solutions.items(), key=lambda entry: "*" not in entry[0]):
        matches = sorted(folder.path.glob(name, case_sensitive=False)) if "*" in name else []
        declared |= dict.fromkeys(matches or [folder.resolve(name)], word)
    for path, word in declared.items():
        expectation = parse_expectation(word)
        assert expectation, "the settings were checked"
        yield Solution(path.relative_to(folder.path).as_posix(), path, word, (expectation,))
    for text in settings.wrong:
        if folder.resolve(text) not in declared:
            yield Solution(text, text, "wrong", (REJECTED,))


def wrong_in(settings: Settings) -> list[Solution]:
    """Return the declared solutions that must not pass every test."""
    declared = declared_in(settings)
    return [
        each for each in declared if any(claim.rules_out_a_pass(FULL_SCORE) for claim in each.expectations)
    ]
