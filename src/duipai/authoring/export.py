"""Package a problem for a judge, and judge the package before it is put in place."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Unpack

from duipai.authoring.checks import passed_samples, require_strict_checker
from duipai.authoring.live.package import live_package, require_embeddable
from duipai.authoring.package import Material, Package, write_zip
from duipai.authoring.rejudge import Checked, judge_live, judge_stored, require_valid
from duipai.authoring.results import ExportResult, OnEvent, Step
from duipai.authoring.shelf import stored_tests
from duipai.authoring.targets import hydro, kattis, luogu, timus
from duipai.data import scratch_folder
from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.model import Role
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options, Settings, load_settings

TARGETS: dict[str, Callable[[Material], Package]] = {
    "hydro": hydro.package,
    "luogu": luogu.package,
    "kattis": kattis.package,
    "timus": timus.package,
}
_Judge = Callable[[Path], Checked]


def export(
    target: str,
    folder: str | Path = ".",
    *,
    output: str | Path | None = None,
    live: bool = False,
    force: bool = False,
    on_event: OnEvent | None = None,
    **options: Unpack[Options],
) -> ExportResult:
    """Zip the tests of a folder for hydro, luogu, kattis or timus; or, with `live`, an interactor for Hydro.

    What the judge cannot express raises DuipaiError, as does any other fault, and nothing is written.
    """
    settings, tell = load_settings(folder, **options), on_event or (lambda _event: None)
    target = target.lower()
    _require_sense(target, live, settings)
    path = _destination(Path(output or f"{settings.folder.name}-{target}{'-live' * live}.zip"), force)
    workspace = open_workspace(folder, Purpose.EXPORT_LIVE if live else Purpose.EXPORT, **options)
    tell(workspace.setup(settings.seed or 0))
    with scratch_folder() as scratch:
        package, judge = _live(workspace, Path(scratch), tell) if live else _stored(target, workspace)
        tell(Step(_("Judging the package...")))
        with _drafting(path) as draft:
            write_zip(package.files, draft)
            if package.check_packed_size:
                package.check_packed_size(draft.stat().st_size)
            with zipfile.ZipFile(draft) as archive:
                archive.extractall(Path(scratch, "package"))
            checked = judge(Path(scratch, "package"))
    return ExportResult(path, target, live, checked.tests, checked.judged, (*package.notes, *checked.notes))


def _live(workspace: Workspace, scratch: Path, tell: OnEvent) -> tuple[Package, _Judge]:
    require_embeddable(workspace)
    programs = workspace.build()
    notes: list[str] = []
    passed_samples(workspace, programs, notes)
    tell(Step(_("Building and trying the interactor...")))
    package, interactor = live_package(workspace, programs, scratch)
    package = package._replace(notes=notes)
    return package, partial(judge_live, interactor=interactor, reference=workspace.roles[Role.REFERENCE].name)


def _stored(target: str, workspace: Workspace) -> tuple[Package, _Judge]:
    tests, notes = stored_tests(workspace.settings), list[str]()
    programs = workspace.build()
    material = Material(workspace, tests, passed_samples(workspace, programs, notes))
    package = TARGETS[target](material)
    package = package._replace(notes=(*package.notes, *notes, *require_valid(material)))
    require_strict_checker(programs, ((test.input, test.answer or b"") for test in material.all_tests))
    return package, partial(judge_stored, workspace=workspace, own=programs, cpp14_judge=package.cpp14_judge)


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """A file beside the path, which one rename puts in its place if all goes well."""
    with tempfile.TemporaryDirectory(prefix=".duipai-", dir=path.parent) as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)


def _require_sense(target: str, live: bool, settings: Settings) -> None:
    if target not in TARGETS:
        raise ConfigError(_("There is no export for {judge}.").format(judge=target), suggest(target, TARGETS))
    if live and target != "hydro":
        raise ConfigError(_("Only Hydro can draw tests while it judges."), _("Leave out --live."))
    if not live and settings.tests and "tests" not in settings.from_file:
        message = _("Without --live, a package holds the tests that were made.")
        raise ConfigError(message, _("Choose their number with duipai make -n."))


def _destination(path: Path, force: bool) -> Path:
    path = path.resolve()
    if path.suffix.lower() != ".zip" or path.is_dir():
        message = _("{path} is not the name of a zip file.").format(path=path)
        raise ConfigError(message, _("Give -o a file name that ends in .zip."))
    if not path.parent.is_dir():
        raise ConfigError(_("There is no folder {folder}.").format(folder=path.parent), _("Create it first."))
    if path.exists() and not force:
        raise ConfigError(_("{path} exists already.").format(path=path), _("Use --force to replace it."))
    return path
