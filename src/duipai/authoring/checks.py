"""What has to hold of a setter's trusted programs before any test or package rests on them."""

from collections.abc import Iterable

from duipai.authoring.troupe import Troupe
from duipai.data import Data
from duipai.errors import BrokenProgramError
from duipai.i18n import _
from duipai.judging.bench import Bench
from duipai.judging.checkers import Case
from duipai.judging.discernment import require_discerning
from duipai.model import Role
from duipai.search.samples import samples_in, try_reference

Answered = tuple[Data, Data]  # an input and its answer


def passed_samples(troupe: Troupe, notes: list[str]) -> list[Answered]:
    """Raises if the reference fails one. A setter's has to pass the large ones too."""
    cast = troupe.cast(troupe.by_role[Role.REFERENCE])
    samples = list(samples_in(troupe.settings.folder, cast, notes))
    with Bench(cast, fresh=True) as bench:
        for sample in samples:
            try_reference(bench, sample, notes, is_brute_force=False)
    return [(sample.input, sample.answer) for sample in samples if sample.answer is not None]


def require_strict_checker(troupe: Troupe, tests: Iterable[Answered]) -> None:
    if checker := troupe.cast(troupe.by_role[Role.REFERENCE]).sole_checker:
        require_discerning(checker, [Case(given, answer, answer) for given, answer in tests])


def disagreement(troupe: Troupe, evidence: str) -> BrokenProgramError:
    """For an answer that the witness contradicts."""
    assert troupe.witness
    reference, witness = troupe.by_role[Role.REFERENCE].name, troupe.witness.name
    message = _("{witness} disagrees with the answer of {reference}, so one of them is wrong.")
    hint = _("Mend that one. To trust {name} alone: --ref {name}")
    return BrokenProgramError(
        message.format(witness=witness, reference=reference),
        hint.format(name=reference if troupe.sources.solution_answers else witness),
        evidence,
    )
