"""Writes the one C++ file in which a generator, a reference and any checker become a Hydro interactor."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from duipai.authoring.embed import Embedded, c_string, encoded, inside
from duipai.authoring.judges import comparison_code
from duipai.comparing.comparison import Comparison
from duipai.model import Role

_OPENING = """\
// Made by `duipai export hydro --live`. To change it, change the sources and export again.
// To see the input behind a verdict, compile this file and run it with: --replay SEED TEST
"""
# Hydro compiles without -O2, and for at most 10 s, which optimising all of testlib.h would overrun.
_OPTIMISING = '#pragma GCC optimize("O2,inline")'
# Each has a stand-in in chance.h.
_CHANCE = (
    "rand srand random_shuffle random_device time clock clock_gettime gettimeofday getpid __rdtsc "
    "__builtin_ia32_rdtsc system_clock steady_clock high_resolution_clock"
)
# A generator keeps the range that it was tried with: on Linux, a Windows user's rand() * rand() overflows.
_RAND_MAX = "0x7FFF" if sys.platform == "win32" else "0x7FFFFFFF"


@dataclass(frozen=True)
class LiveSource:
    """Holds the programs and the facts about them from which the interactor's text is made."""

    programs: Mapping[Role, Embedded]
    arguments: Sequence[Sequence[str]]  # the generator's, for each test
    generator_writes: str | None
    reference_reads: Sequence[str]
    reference_writes: str | None
    comparison: Comparison
    stack_bytes: int

    def text(self, *, encloses_reference: bool) -> bytes:
        """Return the source.

        Outside a namespace the reference keeps its meaning, but may clash with headers.
        """
        generator, reference = self.programs[Role.GENERATOR], self.programs[Role.REFERENCE]
        chance = {name: f"duipai_{name}" for name in _CHANCE.split()} | {"RAND_MAX": "DUIPAI_RAND_MAX"}
        parts = [
            _OPENING,
            "" if any("_TESTLIB_H_" in program.text for program in self.programs.values()) else _OPTIMISING,
            *(program.includes for program in self.programs.values()),
            comparison_code(self.comparison),
            self._facts(),
            inside("hosting.h", "chance.h", "system.h", "live.h"),
            _before_the_rest(Role.GENERATOR, generator.body("duipai_generator", chance)),
        ]
        if checker := self.programs.get(Role.CHECKER):
            parts.append(_before_the_rest(Role.CHECKER, checker.body("duipai_checker")))
        namespace = "duipai_reference" if encloses_reference else ""
        parts += [
            _entry(Role.REFERENCE) + reference.body(namespace),
            f"int main() {{ {_run(Role.REFERENCE, namespace)}; }}\n",
        ]
        return encoded("\n".join(parts))

    def _facts(self) -> str:
        most_words = max(map(len, self.arguments)) + 1
        return "\n".join(
            [
                f"#define DUIPAI_RAND_MAX {_RAND_MAX}",
                f"#define DUIPAI_STACK_BYTES {self.stack_bytes}",
                "namespace duipai {",
                f"const bool HAS_CHECKER = {str(Role.CHECKER in self.programs).lower()};",
                f"const char GENERATOR_WRITES[] = {c_string(self.generator_writes or '')};",
                f"const char REFERENCE_WRITES[] = {c_string(self.reference_writes or '')};",
                f"const char *const REFERENCE_READS[] = {_list_of(self.reference_reads)};",
                f"const char *const GENERATOR_ARGUMENTS[][{most_words}] = {{",
                *(f"    {_list_of(words)}," for words in self.arguments),
                "};\n}\n",
            ]
        )


def _list_of(words: Iterable[str]) -> str:
    return "{" + ", ".join([*map(c_string, words), "nullptr"]) + "}"


def _entry(role: Role) -> str:
    return f'// The {role}.\nstatic const bool duipai_entered_{role} = duipai::enter("{role}");\n'


def _run(role: Role, namespace: str) -> str:
    return f'duipai::run("{role}", (duipai::Main){namespace}::duipai_main)'


def _before_the_rest(role: Role, body: str) -> str:
    """Have a program run once its own globals are made, since the reference's may read the input."""
    return f"{_entry(role)}{body}static const bool duipai_ran_{role} = {_run(role, f'duipai_{role}')};\n"
