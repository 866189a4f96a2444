"""Packages a problem for a judge, and judges the package before it is put in place."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Unpack

from duipai.authoring.checks import passed_samples
from duipai.authoring.live.package import live_package, require_embeddable
from duipai.authoring.material import open_material
from duipai.authoring.package import Package, write_folder, write_zip
from duipai.authoring.rejudge import ReadBack, judge_live, judge_stored
from duipai.authoring.results import Activity, ExportResult, OnEvent
from duipai.authoring.targets import TARGETS
from duipai.errors import ConfigError, suggest
from duipai.i18n import _
from duipai.model import Role
from duipai.scratch import draft_folder, scratch_folder
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.model import Workspace
from duipai.workspace.settings import Options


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
    """Zip a setter's folder, or any package that `judge` reads, for hydro, luogu, kattis, lemon or timus.

    With `live`, the zip holds an interactor for Hydro that draws new tests for every submission.
    What the judge cannot express raises DuipaiError, as does any other fault, and nothing is written.
    """
    target, given, tell = target.lower(), Path(folder), on_event or (lambda _event: None)
    _require_sense(target, live, options.get("tests"))
    name = given.resolve().name if given.is_dir() else given.stem
    path = _destination(Path(output or f"{name}-{target}{'-live' * live}.zip"), force)
    if live:
        checked = _export_live(open_workspace(given, Purpose.EXPORT_LIVE, **options), path, tell)
    else:
        with open_material(given, tell, **options) as material:
            TARGETS[target].require_can_hold(material)
            package = TARGETS[target].package(material)
            notes = (*package.notes, *TARGETS[target].notes_on(material), *material.workspace.notes)
            judge = partial(judge_stored, material=material, package=package, tell=tell)
            checked = _write(package._replace(notes=notes), judge, path, tell)
    return ExportResult(path, target, live, checked.tests, checked.judged, checked.notes)


def _export_live(workspace: Workspace, path: Path, tell: OnEvent) -> ReadBack:
    tell(workspace.setup(workspace.settings.seed or 0))
    require_embeddable(workspace)
    programs, notes = workspace.build(), list[str]()
    passed_samples(workspace, programs, notes)
    tell(Activity(_("Building and trying the interactor...")))
    with scratch_folder() as scratch:
        package, interactor = live_package(workspace, programs, Path(scratch))
        judge = partial(judge_live, interactor=interactor, reference=workspace.roles[Role.REFERENCE].name)
        return _write(package._replace(notes=notes), judge, path, tell)


def _write(package: Package, judge: Callable[[Path], ReadBack], path: Path, tell: OnEvent) -> ReadBack:
    """Judge the package, and only then put its zip in place, by one rename."""
    tell(Activity(_("Judging the package...")))
    with scratch_folder() as scratch:
        write_folder(package.files, Path(scratch, "package"))
        checked = judge(Path(scratch, "package"))
    top = f"{path.stem}/" if package.has_top_folder else ""
    files = {**package.files, **package.solution_files(checked.judged)}
    with draft_folder(path.parent) as folder:
        write_zip({top + name: content for name, content in files.items()}, draft := folder / path.name)
        if package.check_packed_size:
            package.check_packed_size(draft.stat().st_size)
        draft.replace(path)
    return checked._replace(notes=tuple(dict.fromkeys((*package.notes, *checked.notes))))


def _require_sense(target: str, live: bool, tests: int | None) -> None:
    if target not in TARGETS:
        raise ConfigError(_("There is no export for {judge}.").format(judge=target), suggest(target, TARGETS))
    if live and target != "hydro":
        raise ConfigError(_("Only Hydro can draw tests while it judges."), _("Leave out --live."))
    if tests and not live:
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
