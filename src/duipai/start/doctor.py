"""What works on this machine, and how to get the rest."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Unpack

from duipai.audit.findings import Check
from duipai.audit.instrument import instrument
from duipai.errors import ConfigError, DuipaiError, suggest
from duipai.i18n import _
from duipai.model import Limit
from duipai.processes.threads import result_of, thread_pool
from duipai.runners.methods import Method
from duipai.scratch import scratch_folder
from duipai.start.proofs import Health, Prover, Toolchain, proof_table
from duipai.toolchains.builder import Builder
from duipai.toolchains.confine import find_sandbox
from duipai.toolchains.languages import Language
from duipai.workspace.settings import Options, load_settings


class Feature(StrEnum):
    CPU = Limit.CPU
    WALL = Limit.WALL
    MEMORY = Limit.MEMORY
    OUTPUT = Limit.OUTPUT
    STACK = "stack"
    AUDIT = "audit"
    FAST_RUNNERS = "fast-runners"
    SANDBOX = "sandbox"
    CLUSTER = "cluster"


@dataclass(frozen=True)
class Ability:
    feature: Feature
    health: Health
    advice: str = ""


@dataclass(frozen=True)
class Diagnosis:
    """Says which languages and which abilities work on this machine."""

    toolchains: tuple[Toolchain, ...]
    abilities: tuple[Ability, ...]

    @property
    def healthy(self) -> bool:
        """Whether some language works, and nothing that is installed is broken."""
        languages = {each.health for each in self.toolchains}
        everything = languages | {each.health for each in self.abilities}
        return Health.WORKS in languages and Health.BROKEN not in everything


def doctor(
    languages: str | Sequence[str] = (),
    *,
    on_event: Callable[[Toolchain | Ability], None] = lambda _event: None,
    **options: Unpack[Options],
) -> Diagnosis:
    """Build and run a tiny program in these languages (by default all), and try each limit."""
    languages = [languages] if isinstance(languages, str) else languages
    settings, stop = load_settings(".", **options), Event()
    builder = Builder(settings.build, stop)
    known = {language.name: language for language in builder.languages.values()}
    provable = [name for name, language in known.items() if language.example]
    if unknown := next((name for name in languages if name not in provable), None):
        message = _("There is no test program for the language {name}.").format(name=unknown)
        raise ConfigError(message, suggest(unknown, provable))
    toolchains, abilities = [], []
    with scratch_folder() as folder, thread_pool(settings.jobs, stop) as pool:
        prover = Prover(builder, Path(folder), stop)
        proofs = [pool.submit(prover.toolchain, known[name]) for name in dict.fromkeys(languages or provable)]
        for toolchain in map(result_of, proofs):
            toolchains.append(toolchain)
            on_event(toolchain)
        working = [known[each.language] for each in toolchains if each.health is Health.WORKS]
        for ability in _abilities(prover, working, toolchains):
            abilities.append(ability)
            on_event(ability)
    return Diagnosis(tuple(toolchains), tuple(abilities))


def _abilities(prover: Prover, working: list[Language], toolchains: list[Toolchain]) -> Iterator[Ability]:
    if language := next((each for each in working if each.name in proof_table("straining")), None):
        yield from _limits(prover, language)
    if working:
        yield _fast_runners(toolchains)
    yield _sandbox()
    extra = _("To get it: {way}").format(way="pip install distributed")
    yield _ability(Feature.CLUSTER, find_spec("distributed") is not None, Health.MISSING, extra)


def _limits(prover: Prover, language: Language) -> Iterator[Ability]:
    source = prover.source("straining", language)
    program = prover.builder.build(source)
    unstopped = _("A program that went past this limit was not caught. Judge on another machine.")
    for limit in Limit:
        yield _ability(Feature(limit), prover.holds(program, limit), Health.BROKEN, unstopped)
    if language.dialect:
        shallow = _("Recursion a million deep crashed. Raise the hard limit on the stack (ulimit -Hs).")
        yield _ability(Feature.STACK, prover.recurses_deeply(program), Health.MISSING, shallow)
        partial = _("This compiler has no AddressSanitizer. GCC and Clang have it on Linux and in WSL 2.")
        checks = instrument(prover.builder, source).checks
        yield _ability(Feature.AUDIT, Check.MEMORY in checks, Health.MISSING, partial)


def _fast_runners(toolchains: list[Toolchain]) -> Ability:
    works = any(runner is not Method.FRESH for each in toolchains for runner in each.runners)
    if sys.platform == "linux":
        advice = _("They serve Python and Java, and with gcc installed, C and C++.")
    else:
        advice = _("They need Linux or WSL 2. Here each test starts a new process, which is slower.")
    return _ability(Feature.FAST_RUNNERS, works, Health.MISSING, advice)


def _sandbox() -> Ability:
    try:
        find_sandbox([])
    except DuipaiError as error:
        return Ability(Feature.SANDBOX, Health.MISSING, str(error))
    return Ability(Feature.SANDBOX, Health.WORKS)


def _ability(feature: Feature, works: bool, otherwise: Health, advice: str) -> Ability:
    return Ability(feature, Health.WORKS) if works else Ability(feature, otherwise, advice)
