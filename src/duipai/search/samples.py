"""The statement's samples, and whether the reference passes them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from duipai.data import Data, as_typed, size_of
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.bench import Bench
from duipai.judging.cast import Cast
from duipai.judging.verdicts import broken_by
from duipai.model import Request, Role

SAMPLE_FOLDERS = ("samples", "sample")
_LARGE_SAMPLE_BYTES = 4096  # a brute force need not cope with more


class Sample(NamedTuple):
    name: str
    input: Data
    answer: Data | None


def samples_in(folder: Path, cast: Cast, notes: list[str]) -> Iterator[Sample]:
    if cast.interactor:  # its sample shows a conversation, and is no input for the interactor
        return
    for place in sorted(path for path in folder.iterdir() if path.name.lower() in SAMPLE_FOLDERS):
        from duipai.formats.pairs import find_pairs

        tests, remarks = find_pairs(place)
        notes += remarks
        for test in tests:
            assert isinstance(test.input, Path)
            answer = as_typed(test.answer) if isinstance(test.answer, Path) else None
            yield Sample(test.input.relative_to(folder).as_posix(), as_typed(test.input), answer)


def try_reference(bench: Bench, sample: Sample, notes: list[str], *, is_brute_force: bool = True) -> None:
    """A reference that gets a sample wrong would make every verdict wrong."""
    if not (reference := bench.cast.reference) or sample.answer is None:
        return
    is_large = is_brute_force and size_of(sample.input) > _LARGE_SAMPLE_BYTES
    request = Request(sample.input, seed=0)
    with reference.hurried(bench.cast.solution.limits.cpu_seconds).open_fresh() as runner:
        run = runner.run_one(request)
    ruling = bench.check([request], [run], [sample.answer])[0] if run.clean else None
    if isinstance(ruling, BrokenProgramError):
        raise ruling
    if ruling and ruling.accepted:
        return
    if run.exceeded or is_large:
        notes.append(_("The sample {name} is too large for the reference.").format(name=sample.name))
        return
    error = broken_by(Role.REFERENCE, reference.program.name, run, runner.limits)
    raise BrokenProgramError(
        _("{reference}, which gives the answers, fails the sample {name}.").format(
            reference=reference.program.name, name=sample.name
        ),
        _("Mend it or the sample first."),
        ruling.message if ruling else f"{error.message}\n{error.evidence}".strip(),
    )
