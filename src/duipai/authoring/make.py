"""Writes a test set: distinct, validated inputs with answers, which defeat every known-wrong solution."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Unpack

from duipai.authoring.checks import passed_samples, require_defined_answers, require_telling_answers
from duipai.authoring.draft import DraftTests
from duipai.authoring.draw import draw_tests
from duipai.authoring.harden import harden
from duipai.authoring.results import Activity, MadeTest, MakeResult, OnEvent
from duipai.authoring.subtasks import quotas_of, sources_for
from duipai.authoring.tests_folder import name_of_test, own_tests, replacing, require_free, tests_folder
from duipai.data import digest_of
from duipai.i18n import _
from duipai.judging.model import Test
from duipai.model import Role, Verdict
from duipai.text import listed
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options


def make(
    folder: str | Path = ".",
    *,
    force: bool = False,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> MakeResult:
    """Write inputs and answers into `tests/`: the same ones each time, until `seed` is changed.

    A fault raises DuipaiError, and leaves the folder as it was.
    """
    workspace, tell = open_workspace(folder, Purpose.MAKE, **options), on_event or (lambda _event: None)
    settings = workspace.settings
    quotas, destination = quotas_of(settings), tests_folder(settings)
    if not force:
        require_free(destination)
    tell(setup := workspace.setup(settings.seed or 0))
    programs, notes = workspace.build(), list[str]()
    passed_samples(workspace, programs, notes)
    sources = {quota.number: sources_for(workspace, quota.subtask) for quota in quotas}
    own = own_tests(settings)
    seen = {digest_of(test.input) for _subtask, test in own}

    def drawn() -> Iterator[tuple[int, Test]]:
        for number, count, _subtask in quotas:
            names = [name_of_test(settings, number, position + 1) for position in range(count)]
            for test in draw_tests(number, names, sources[number], seen):
                tell(Activity(_("Drawing test {name}...").format(name=test.name)))
                yield number, test

    with replacing(settings, notes) as new_folder:
        draft = DraftTests(workspace, programs, new_folder, tell)
        draft.add(chain(drawn(), own))
        require_telling_answers(programs, [(test.input, test.answer or b"") for test in draft.stored])
        notes += harden(draft, sources, tell)
        tell(Activity(_("Auditing...")))
        require_defined_answers(workspace, [test.input for test in draft.stored])
    tests = sorted(draft.made, key=lambda test: test.subtask)
    return MakeResult(setup, destination, tuple(tests), (*_whose_answers(workspace, tests), *notes))


def _whose_answers(workspace: Workspace, tests: list[MadeTest]) -> Iterator[str]:
    if workspace.std_gives_answers:
        yield _("The answers are those of {name}.").format(name=workspace.roles[Role.REFERENCE].name)
    witness = workspace.witness
    if witness and (names := [test.name for test in tests if test.verdicts[witness.name] is not Verdict.AC]):
        note = _("{name} did not finish these tests, so it could not confirm their answers: {tests}.")
        yield note.format(name=witness.name, tests=listed(names))
