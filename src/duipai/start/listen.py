"""Start a folder for each problem that the Competitive Companion browser extension sends."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from duipai.errors import DuipaiError
from duipai.start.companion import Posted, parse_posted
from duipai.start.init import NewFolder, start_folder, template_files
from duipai.start.mailbox import open_mailbox
from duipai.text import decode
from duipai.workspace.settings import settings_file

# The extension posts to all of these. Those that editors commonly hold come last.
_PORTS = (10043, 10042, 6174, 4244, 1327, 10045, 27121)


@dataclass(frozen=True)
class Listening:
    port: int


@dataclass(frozen=True)
class Received:
    problem: Posted
    started: NewFolder


ListenEvent = Listening | Received | DuipaiError


def listen(
    folder: str | Path = ".",
    *,
    template: str = "cpp",
    shape: bool = False,
    checker: bool = False,
    interactor: bool = False,
    force: bool = False,
    port: int | None = None,
    on_event: Callable[[ListenEvent], None] = lambda _event: None,
) -> tuple[Received, ...]:
    """Wait for one problem, or for all of a contest's, and give each a folder in this one.

    What cannot be read as a problem is told as a DuipaiError event, and the wait goes on.
    """
    programs = template_files(template, shape, checker=checker, interactor=interactor, blank=True)
    Path(folder).mkdir(parents=True, exist_ok=True)
    received: list[Received] = []
    arrived: Counter[str] = Counter()
    with open_mailbox(_PORTS if port is None else [port]) as mailbox:
        on_event(Listening(mailbox.port))
        while True:
            try:
                problem = parse_posted(mailbox.take())
            except DuipaiError as error:
                on_event(error)
                continue
            home = _folder_for(problem, Path(folder).absolute())
            received.append(Received(problem, start_folder(home, programs, problem.files(), force)))
            on_event(received[-1])
            arrived[problem.batch] += 1
            if arrived[problem.batch] >= problem.batch_size:
                return tuple(received)


def _folder_for(problem: Posted, parent: Path) -> Path:
    """Return a new folder, or the one that this very problem was given before."""

    def is_free(folder: Path) -> bool:
        if settings := settings_file(folder):
            return problem.heading in decode(settings.read_bytes()).splitlines()
        return not (folder.exists() or folder.is_symlink())

    name = problem.folder_name
    return next(filter(is_free, (parent / (f"{name}-{k}" if k > 1 else name) for k in count(1))))
