"""The thread that builds and audits one program."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from threading import Event

from duipai.audit.backlog import Backlog
from duipai.audit.findings import AuditResult
from duipai.audit.inspector import Inspector
from duipai.audit.instrument import Instrumented, can_instrument, instrument
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.judging.cast import Cast
from duipai.model import Role
from duipai.processes.threads import thread_pool
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.workspace.settings import Settings

_HEAD_START_SECONDS = 0.25  # most failures show by then, and nothing should compete with finding them


class Auditor:
    """It does its tasks in the order given, until `closing` calls them off."""

    def __init__(self, role: Role, source: Source, settings: Settings, closing: ExitStack) -> None:
        self._role, self._source = role, source
        self._stop = Event()
        self._builder = Builder(settings.build, self._stop)
        self.sees_faults = can_instrument(self._builder, source, lines=False)
        self.is_possible = can_instrument(self._builder, source, lines=role is Role.SOLUTION)
        self.backlog = Backlog()
        self._built: Instrumented | DuipaiError | None = None
        self.inspector: Inspector | None = None
        closing.callback(self._close)
        self._thread = closing.enter_context(thread_pool(1, self._stop))

    @property
    def is_built(self) -> bool:
        return self._built is not None

    def start_building(self) -> None:
        self._thread.submit(self._build)

    def start_patrol(self, cast: Cast, share: float, search_ended: Event) -> None:
        def patrol() -> None:
            if not search_ended.wait(_HEAD_START_SECONDS) and (inspector := self._ready()):
                inspector.patrol(share, search_ended)

        self._cast = cast
        self._patrol = self._thread.submit(patrol)

    def then(self, task: Callable[[Inspector], AuditResult]) -> Future[AuditResult]:
        """Do this once the patrol is over."""

        def perform() -> AuditResult:
            self._patrol.result()
            if inspector := self._ready():
                return task(inspector)
            note = _("{name} was not audited: it does not build with the checks.")
            return AuditResult(notes=(note.format(name=self._source.name),))

        return self._thread.submit(perform)

    def _close(self) -> None:
        if self.inspector:
            self.inspector.close()

    def _build(self) -> Instrumented | DuipaiError:
        try:
            self._built = self._built or instrument(self._builder, self._source)
        except DuipaiError as error:
            self._built = error
        return self._built

    def _ready(self) -> Inspector | None:
        if not self.inspector and isinstance(built := self._build(), Instrumented):
            self.inspector = Inspector(self._role, built, self.backlog, self._cast, self._stop)
        return self.inspector
