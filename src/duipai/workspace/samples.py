"""The statement's samples that lie in a folder."""

from collections.abc import Iterator
from pathlib import Path

from duipai.data import as_typed
from duipai.folders import entries_of
from duipai.formats.pairs import SAMPLE, find_pairs
from duipai.judging.model import Origin, Test
from duipai.workspace.problems import FoundProblem

SAMPLE_FOLDERS = ("samples", "sample")


def samples_in(folder: Path, problem: FoundProblem) -> tuple[list[Test], list[str]]:
    """Return the samples of one problem, and notes on what looks like a sample but cannot be used."""
    pairs, notes = {}, []
    for place in _places(folder, problem):
        found, remarks = find_pairs(place)
        notes += remarks if place != folder else []
        for pair in found:
            assert isinstance(pair.input, Path)
            name = pair.input.relative_to(folder).as_posix()
            # Among the sources most pairs are a loop's scratch files, and a bare `sample1` is anyone's.
            is_sample = SAMPLE.search(pair.name) and pair.answer and (problem.owns(name) or not problem.name)
            if place != folder or (is_sample and pair.input.parent == folder):
                pairs[name] = pair.input, pair.answer if isinstance(pair.answer, Path) else None
    chosen = ((name, *pairs[name]) for name in problem.among(list(pairs)))
    tests = [
        Test(as_typed(input), None, as_typed(answer) if answer else None, Origin.SAMPLE, name)
        for name, input, answer in chosen
    ]
    return tests, notes


def _places(folder: Path, problem: FoundProblem) -> Iterator[Path]:
    entries = entries_of(folder)
    for place in (entry for entry in entries if entry.name.lower() in SAMPLE_FOLDERS):
        yield place
        yield from (inner for inner in entries_of(place) if inner.is_dir() and problem.owns(inner.name))
    if any(SAMPLE.search(entry.name) and entry.is_file() for entry in entries):
        yield folder
