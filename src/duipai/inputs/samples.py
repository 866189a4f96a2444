"""Inputs to learn a shape from."""

import time
from collections import abc
from contextlib import closing

from duipai.data import bytes_of, is_blank
from duipai.inputs.base import Generator
from duipai.inputs.seeds import seeds_for
from duipai.shapes.learn.learn import MOST_SAMPLES, enough_samples

_SAMPLING_SECONDS = 1.5
_LEAST_DRAWN = 12  # however slow the generator, fewer would show too many rules that are not there


def draw_inputs(generator: Generator, seed: int, most: int, seconds: float) -> abc.Generator[bytes]:
    """The inputs that follow a seed's. Raises the generator's error if it breaks."""
    deadline, drawn, batch = time.monotonic() + seconds, 0, 1
    with closing(generator.open(None)) as drawing:
        while drawn < most and (drawn < _LEAST_DRAWN or time.monotonic() < deadline):
            for run in drawing.draw(seeds_for(seed, range(drawn + 1, drawn + 1 + batch))):
                if not run.clean:
                    raise generator.explain(run)
                if not is_blank(run.output):
                    yield bytes_of(run.output)
            drawn, batch = drawn + batch, min(2 * batch, 32)


def draw_samples(generator: Generator, seed: int) -> list[bytes]:
    with closing(draw_inputs(generator, seed, MOST_SAMPLES, _SAMPLING_SECONDS)) as inputs:
        return enough_samples(inputs)
