"""Surveys the generator in a thread, once exploring or shrinking asks for it."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import cached_property
from threading import Event
from typing import TYPE_CHECKING

from duipai.errors import BrokenProgramError
from duipai.inputs.generator import Generator
from duipai.inputs.source import InputSource
from duipai.processes.threads import result_of, thread_pool
from duipai.text import decode
from duipai.workspace.model import Workspace

if TYPE_CHECKING:
    from duipai.inputs.survey import Survey


class Surveyor:
    """Starts the survey of a generator at most once, and shares its result."""

    def __init__(self, workspace: Workspace, generator: Generator, thread: Executor, stop: Event) -> None:
        self._workspace, self._generator, self._thread, self._stop = workspace, generator, thread, stop
        self._survey: Future[Survey] | None = None

    @property
    def is_done(self) -> bool:
        return bool(self._survey and self._survey.done())

    @cached_property
    def may_hide_rules(self) -> bool:
        """Whether the generator may keep a rule that a learned shape misses."""
        from duipai.inputs.literals import draws_freely

        source = self._generator.ladder.program.source
        return not (source and source.is_file() and draws_freely(decode(source.read_bytes())))

    def start(self) -> Future[Survey]:
        self._survey = self._survey or self._thread.submit(self._run)
        return self._survey

    def result(self) -> Survey:
        return result_of(self.start())

    def _run(self) -> Survey:
        from duipai.inputs.survey import Survey, survey

        try:
            return survey(self._generator, self._workspace.builder(self._stop), self._stop)
        except BrokenProgramError:  # the search reports that itself, if it meets such a seed
            return Survey()


@contextmanager
def surveying(workspace: Workspace, source: InputSource) -> Iterator[Surveyor | None]:
    """Yield a surveyor if the source is a generator. The end of the block stops its work."""
    stop = Event()
    with thread_pool(1, stop) as thread:
        yield Surveyor(workspace, source, thread, stop) if isinstance(source, Generator) else None
