"""Search again whenever the user saves."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from duipai.errors import DuipaiError
from duipai.folders import SETTINGS_FILE
from duipai.search.results import OnEvent, SearchEnding, SearchEvent, StressResult
from duipai.statements.find import find_statement
from duipai.toolchains.languages import load_languages
from duipai.toolchains.sources import local_headers
from duipai.workspace.folder import Purpose, open_workspace
from duipai.workspace.samples import SAMPLE_FOLDERS
from duipai.workspace.settings import Options, load_problem_settings
from duipai.workspace.statement import statement_file

_POLL_SECONDS = 0.1  # polling also works on shared and network folders, which announce no changes
_HEADER_SUFFIXES = (".h", ".hpp", ".hh")


@dataclass(frozen=True)
class Changed:
    """These files were saved, so a new search begins."""

    paths: tuple[Path, ...]


@dataclass(frozen=True)
class Waiting:
    """A search has ended by itself."""

    outcome: StressResult | DuipaiError


WatchEvent = SearchEvent | Changed | Waiting


class _Outdated(Exception):
    """Ends a search whose programs are no longer the user's."""


def search_on_each_save(
    folder: str | Path,
    search: Callable[[OnEvent], StressResult],
    on_event: Callable[[WatchEvent], None],
    **options: Unpack[Options],
) -> StressResult | None:
    """Search until Ctrl-C, and return the result of the search that it cut short, if it did."""
    home = load_problem_settings(folder, **options).folder  # no save can mend the command line
    with suppress(KeyboardInterrupt):
        while True:
            files = _Files(home, folder, on_event, **options)
            with suppress(_Outdated):
                outcome = _outcome_of(search, files, on_event)
                if isinstance(outcome, StressResult) and outcome.ending is SearchEnding.INTERRUPTED:
                    return outcome
                on_event(Waiting(outcome))
            on_event(Changed(files.next_save()))
    return None


def _outcome_of(
    search: Callable[[OnEvent], StressResult], files: _Files, on_event: OnEvent
) -> StressResult | DuipaiError:
    def tell_or_give_up(event: SearchEvent) -> None:
        if files.have_changed():
            raise _Outdated
        on_event(event)

    try:
        return search(tell_or_give_up)
    except DuipaiError as error:
        return error
    except FileNotFoundError as error:  # an editor moves the old file away while it saves
        return DuipaiError(str(error))


class _Files:
    """What a search depends on, and how it was when the search began."""

    def __init__(self, home: Path, folder: str | Path, tell: OnEvent, **options: Unpack[Options]) -> None:
        self._suffixes: Collection[str] = load_languages()
        self._folder, self._programs, self._headers = home, set[Path](), list[Path]()
        self._statement: Path | None = None
        with suppress(DuipaiError, OSError):  # the search will report it
            settings = load_problem_settings(folder, **options)
            self._statement = statement_file(settings, Path(settings.problem or "").stem)
            self._suffixes = load_languages(settings.languages)
            roles = open_workspace(folder, Purpose.SEARCH, tell, **options).roles
            self._programs = {source.path for source in roles.values()}
            sources = [path for path in self._programs if path.suffix.lower() in self._suffixes]
            self._headers = [header for path in sources for header in local_headers(path)]
        self._before, self._changed = self._stamps(), False

    def have_changed(self) -> bool:
        self._changed = self._changed or self._stamps() != self._before
        return self._changed

    def next_save(self) -> tuple[Path, ...]:
        """Wait until something has changed and the editor has finished writing."""
        while not self.have_changed():
            time.sleep(_POLL_SECONDS)
        earlier, latest = None, self._stamps()
        while latest != earlier:
            time.sleep(_POLL_SECONDS)
            earlier, latest = latest, self._stamps()
        return tuple(sorted({path for path, _stamp in latest.items() ^ self._before.items()}))

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for path in self._paths():
            with suppress(OSError):
                facts = path.stat()
                stamps[path] = facts.st_mtime_ns, facts.st_size
        return stamps

    def _paths(self) -> Iterator[Path]:
        yield from (*self._programs, *self._headers)
        yield from filter(None, [self._statement or find_statement(self._folder)])
        for folder in {self._folder, *(program.parent for program in self._programs)}:
            for path in folder.glob("[!.]*"):
                name, suffix = path.name.lower(), path.suffix.lower()
                if name in SAMPLE_FOLDERS:
                    yield from path.glob("[!.]*[!~]")
                elif suffix in (*self._suffixes, *_HEADER_SUFFIXES, ".shape") or name == SETTINGS_FILE:
                    yield path
