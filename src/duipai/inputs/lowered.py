"""Small inputs from the user's generator, run with its constants made smaller.

Its own code still builds each input, so they keep rules that no shape could learn.
"""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from threading import Event
from typing import NamedTuple

from duipai.data import is_blank
from duipai.errors import DuipaiError
from duipai.inputs.generator import Generator
from duipai.inputs.literals import LEAST_LOWERED, rewrite_c_family, rewrite_python
from duipai.inputs.source import ExploringSource, Venture
from duipai.model import MIB, SEEDS, Request
from duipai.runners.base import Runner
from duipai.runners.ladder import Ladder
from duipai.text import decode
from duipai.toolchains.builder import Builder
from duipai.toolchains.locate import Source
from duipai.toolchains.program import Program, Runtime

_NUMBER_IN_ARGUMENT = re.compile(r"(?<![\w./\\])\d+(?![\w./\\])")
_SMALL_VALUES = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 8, 12, 20)
_RUN_SECONDS = 0.05
_GENERATIONS, _CHILDREN = 6, 16
_DRAWS_IN_A_TURN = 4
_MOST_DRAWS = {Runtime.NATIVE: 4000, Runtime.PYTHON: 800}
_MOST_CPU_SECONDS = 2.0  # for slow generators
UNHURRIED_SECONDS = 4.0  # after which the clock begins to cut work short, as on a busy machine
_MOST_BYTES = 2000  # of an input that is worth calling small


@dataclass(frozen=True, kw_only=True)
class LoweredInputs(ExploringSource):
    """What `lowered_inputs` returned, as a source."""

    inputs: tuple[bytes, ...]
    legal: bool = False
    venture: Venture = Venture.GUESSED

    @property
    def count(self) -> int:
        return len(self.inputs)

    def input_at(self, index: int, seed: int) -> bytes:
        return self.inputs[index]


class _Variant(NamedTuple):
    size: tuple[int, int]  # tokens and bytes of the first input that it gave
    values: tuple[int, ...]  # one for each constant


def lowered_inputs(
    generator: Generator, builder: Builder, fits: Callable[[bytes], bool], stop: Event | None = None
) -> list[bytes]:
    """Return distinct inputs of the generator's variants. A variant is used if its first input fits."""
    if generator.is_chained or generator.stdin is not None:
        return []
    arguments = generator.ladder.program.arguments
    program, constants = _reading_its_constants(generator.ladder.program, builder)
    in_arguments = (int(each) for word in arguments for each in _NUMBER_IN_ARGUMENT.findall(word))
    constants = tuple(dict.fromkeys([*constants, *(each for each in in_arguments if each >= LEAST_LOWERED)]))
    if not constants:
        return []
    seconds = _RUN_SECONDS + program.runtime.start_seconds
    limits = replace(generator.ladder.limits, cpu_seconds=seconds, output_bytes=MIB)
    ladder = Ladder(replace(program, arguments=()), limits, generator.ladder.files, generating=True)
    with ladder.open(stop) as runner:
        variants = _Variants(runner, arguments, constants)
        return variants.inputs_of(variants.breed(fits), _MOST_DRAWS.get(program.runtime, 200))


def _reading_its_constants(program: Program, builder: Builder) -> tuple[Program, tuple[int, ...]]:
    """Return a build that reads these constants from stdin; or the program as it is, with none."""
    if not (program.source and (language := builder.language_of(program.source))):
        return program, ()
    if not (language.dialect or program.runtime is Runtime.PYTHON):
        return program, ()
    name, home = program.source.name, program.source.parent
    try:
        text = decode(program.source.read_bytes())
        dialect = language.dialect
        code, constants = rewrite_c_family(text, dialect) if dialect else rewrite_python(text, str(home))
        folder = builder.tool_for(language).made_once(
            "lowered", (name, code), lambda draft: (draft / name).write_bytes(code.encode())
        )
        built = builder.build(Source(program.name, folder / name), include_folders=[home])
    except DuipaiError, OSError, SyntaxError, ValueError, RecursionError:
        return program, ()
    return replace(built.untimed(), home=program.home), constants


class _Variants:
    """Runs one generator with other values in place of its constants."""

    def __init__(self, runner: Runner, arguments: Sequence[str], constants: tuple[int, ...]) -> None:
        self._runner, self._arguments, self._constants = runner, arguments, constants
        self._rng = Random(0)
        self._started, self._cpu_seconds = time.monotonic(), 0.0

    @property
    def _share_spent(self) -> float:
        wall_seconds = time.monotonic() - self._started
        return max(self._cpu_seconds / _MOST_CPU_SECONDS, wall_seconds / (2 * UNHURRIED_SECONDS))

    def breed(self, fits: Callable[[bytes], bool]) -> list[_Variant]:
        """Try changes to the smallest variants that work, and return all that work, the smallest first."""
        tried, working = {self._constants}, list[_Variant]()
        for _generation in range(_GENERATIONS):
            parents = [each.values for each in sorted(working)[: _CHILDREN // 2]] or [self._constants]
            for _child in range(_CHILDREN):
                values = self._changed(self._rng.choice(parents))
                if values not in tried and self._share_spent < 0.5:
                    tried.add(values)
                    inputs = filter(fits, self._draw(values, 1))
                    working += (_Variant((len(data.split()), len(data)), values) for data in inputs)
        return sorted(working)

    def inputs_of(self, variants: Sequence[_Variant], most_draws: int) -> list[bytes]:
        """Take turns among the variants. One drops out when a whole turn of it gives nothing new."""
        inputs: dict[bytes, None] = {}
        queue = [each.values for each in variants]
        for values in queue:
            if most_draws <= 0 or self._share_spent > 1:
                break
            known, most_draws = len(inputs), most_draws - _DRAWS_IN_A_TURN
            inputs |= dict.fromkeys(self._draw(values, _DRAWS_IN_A_TURN))
            queue += [values] * (len(inputs) > known)
        return list(inputs)

    def _changed(self, parent: Sequence[int]) -> tuple[int, ...]:
        """Return the values with some drawn anew. Those keep their order, as the ends of a range must."""
        rng, constants = self._rng, self._constants
        share = rng.choice((0.3, 0.6, 1.0))
        chosen = sorted(each for each in constants if rng.random() < share) or [rng.choice(constants)]
        new = dict(zip(chosen, sorted(rng.choices(_SMALL_VALUES, k=len(chosen))), strict=True))
        if rng.random() < 0.5:  # such as the number of kinds of query, which should stay as it is
            loose = rng.choice(constants)
            new[loose] = rng.choice((loose, loose, *_SMALL_VALUES[:5]))
        return tuple(min(each, new.get(each, value)) for each, value in zip(constants, parent, strict=True))

    def _draw(self, values: Sequence[int], count: int) -> list[bytes]:
        """Return up to so many inputs: as many as come before the variant breaks down."""
        words = dict(zip(map(str, self._constants), map(str, values), strict=True))
        arguments = [
            _NUMBER_IN_ARGUMENT.sub(lambda found: words.get(found[0], found[0]), word)
            for word in self._arguments
        ]
        typed = f"{' '.join(words.values())}\n".encode()
        requests = [
            Request(typed, seed, tuple(word.replace("{seed}", str(seed)) for word in arguments))
            for seed in self._rng.sample(range(SEEDS), count)
        ]
        runs = self._runner.run(requests, until_failure=True)
        self._cpu_seconds += sum(run.cpu_seconds for run in runs)
        outputs = (run.output for run in runs if run.clean)
        return [
            data
            for data in outputs
            if isinstance(data, bytes) and len(data) <= _MOST_BYTES and not is_blank(data)
        ]
