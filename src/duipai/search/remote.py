"""A search's units on a cluster, whose workers build the programs for themselves."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Event

from duipai.inputs.base import Generator
from duipai.inputs.program import ProgramGenerator
from duipai.model import Role
from duipai.runners.ladder import Ladder
from duipai.runners.methods import Method
from duipai.search.plan import Plan, find_sources, make_plan
from duipai.search.sweep import Crew
from duipai.search.turns import Turns
from duipai.search.worker import Unit, UnitResult, Worker
from duipai.shapes.find import shape_file
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.needs import files_needed
from duipai.workers.client import Cluster, on_cluster
from duipai.workspace.settings import Settings

_UNIT_SECONDS = 0.5

# With each unit go the methods that we still trust for each program: only we confirm a suspect.
_Order = tuple[Unit, list[list[Method]]]


@contextmanager
def cluster_crew(address: str, settings: Settings, plan: Plan) -> Iterator[Crew]:
    sources, builder = find_sources(settings), Builder(settings.build)
    files = {settings.folder, *filter(None, [shape_file(settings.folder)])}
    files.update(path for source in sources.values() for path in files_needed(source, builder))
    # The sizes that a shape draws were chosen by timing the reference, which must not be done twice.
    generator = None if isinstance(plan.generator, ProgramGenerator) else plan.generator
    with on_cluster(address, _SearchJob(settings, sources, generator), files) as cluster:
        yield Crew(lambda stop: _RemoteWorker(cluster, plan, stop), cluster.slots, _UNIT_SECONDS)


@dataclass(frozen=True)
class _RemoteWorker:
    cluster: Cluster
    plan: Plan
    stop: Event

    def work(self, unit: Unit) -> UnitResult:
        order: _Order = (unit, [ladder.methods for ladder in _ladders_of(self.plan)])
        result: UnitResult = self.cluster.work(order, self.stop)
        return result

    def close(self) -> None:
        pass


@dataclass(frozen=True)
class _SearchJob:
    settings: Settings
    sources: Mapping[Role, Source]
    generator: Generator | None

    @contextmanager
    def __call__(self, stop: Event) -> Iterator[Callable[[_Order], UnitResult]]:
        plan = make_plan(self.settings, self.sources)
        plan = replace(plan, generator=self.generator or plan.generator)
        idle: SimpleQueue[Worker] = SimpleQueue()

        def work(order: _Order) -> UnitResult:
            unit, trusted = order
            for ladder, methods in zip(_ladders_of(plan), trusted, strict=True):
                for method in set(ladder.methods) - set(methods):
                    ladder.distrust(method)
            try:
                worker = idle.get_nowait()
            except Empty:
                worker = closing_later.enter_context(closing(Worker(plan, stop, (), Turns())))
            result = worker.work(unit)
            idle.put(worker)
            return result._replace(counts=result.counts.thinned())

        with ExitStack() as closing_later:
            yield work


def _ladders_of(plan: Plan) -> list[Ladder]:
    drawing = plan.generator.ladder if isinstance(plan.generator, ProgramGenerator) else None
    return list(filter(None, [drawing, plan.cast.solution, plan.cast.reference, plan.cast.validator]))
