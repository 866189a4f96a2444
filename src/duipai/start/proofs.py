"""Proof, by tiny programs, that a language works and that a limit holds."""

import sys
import tomllib
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any

from duipai.data import head_of
from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.judging.verdicts import describe_ending, last_words, verdict_of
from duipai.model import MIB, Limit, Limits, Request, Run, Verdict
from duipai.runners.ladder import FastRunner, Ladder
from duipai.runners.methods import Method, methods_for
from duipai.toolchains.builder import Builder
from duipai.toolchains.languages import Language
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program

_NUMBERS = (21, 4, 500, 77)  # enough for a runner to warm up and change its method


# The wall clock has a limit of its own, or on a busy machine it would run out before the CPU time.
_ROOMY = Limits(cpu_seconds=30, memory_bytes=2048 * MIB, patience_seconds=60)
_TIGHT = {
    Limit.CPU: (replace(_ROOMY, cpu_seconds=0.3), Verdict.TLE),
    Limit.WALL: (replace(_ROOMY, patience_seconds=0.5), Verdict.ILE),
    Limit.MEMORY: (replace(_ROOMY, memory_bytes=64 * MIB), Verdict.MLE),
    Limit.OUTPUT: (replace(_ROOMY, output_bytes=MIB), Verdict.OLE),
}


class Health(StrEnum):
    WORKS = "works"
    MISSING = "missing"
    BROKEN = "broken"


@dataclass(frozen=True)
class Toolchain:
    language: str
    health: Health
    tool: str = ""
    runners: tuple[Method, ...] = ()
    advice: str = ""


@dataclass(frozen=True)
class Prover:
    """Builds and runs the tiny programs, in a scratch folder."""

    builder: Builder
    folder: Path
    stop: Event

    def toolchain(self, language: Language) -> Toolchain:
        try:
            tool = self.builder.tool_for(language).path
        except DuipaiError as error:
            return Toolchain(language.name, Health.MISSING, advice=_how_to_get(language, error))
        try:
            program = self.builder.build(self._example(language))
            runners = tuple(method for method in methods_for(program) if self._runs_by(program, method))
        except (DuipaiError, OSError) as error:
            return Toolchain(language.name, Health.BROKEN, tool, advice=str(error))
        return Toolchain(language.name, Health.WORKS, tool, runners, "\n".join(program.notes))

    def holds(self, program: Program, limit: Limit) -> bool:
        limits, verdict = _TIGHT[limit]
        return verdict_of(self._strained(program, limit, limits)) is verdict

    def recurses_deeply(self, program: Program) -> bool:
        return self._strained(program, "stack", _ROOMY).clean

    def source(self, purpose: str, language: Language) -> Source:
        return self._written(purpose, language, proof_table(purpose)[language.name])

    def _example(self, language: Language) -> Source:
        usual_header = "#include <bits/stdc++.h>\n" if language.dialect == "c++" else ""
        return self._written("doubling", language, usual_header + language.example)

    def _written(self, stem: str, language: Language, text: str) -> Source:
        path = self.folder / f"{stem}{language.suffixes[0]}"
        path.write_text(text, encoding="utf-8")
        return Source(path.name, path)

    def _strained(self, program: Program, what: str, limits: Limits) -> Run:
        with Ladder(program, limits).open_fresh(self.stop) as runner:
            return runner.run_one(Request(f"{what}\n".encode()))

    def _runs_by(self, program: Program, method: Method) -> bool:
        """Tell whether this method runs the program. Raises DuipaiError for a wrong answer."""
        with FastRunner(Ladder(program, _ROOMY, methods=[method, Method.FRESH]), self.stop) as runner:
            for number in _NUMBERS[: 1 if method is Method.FRESH else None]:
                [run] = runner.run([Request(b"%d\n" % number, number)])
                if not run.clean:
                    raise DuipaiError(describe_ending(run, _ROOMY), evidence=last_words(run.errors))
                if head_of(run.output, 100).split() != [b"%d" % (2 * number)]:
                    raise DuipaiError(_("A program that doubles a number printed something else."))
            return runner.method is method


@cache
def proof_table(name: str) -> dict[str, Any]:
    return dict(tomllib.loads(Path(__file__).with_name("proofs.toml").read_text(encoding="utf-8"))[name])


def _how_to_get(language: Language, error: DuipaiError) -> str:
    way = language.install.get(sys.platform) or language.install.get("other")
    return "\n".join([error.message, _("To get it: {way}").format(way=way) if way else error.hint])
