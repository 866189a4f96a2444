"""From samples to shapes."""

from collections.abc import Iterable, Sequence

from duipai.shapes.evidence import Observations
from duipai.shapes.learn.blanks import empty_slots, with_empty_lines
from duipai.shapes.learn.bounds import BoundLearner
from duipai.shapes.learn.laws import LawLearner
from duipai.shapes.learn.layout import closed_layout, find_layout
from duipai.shapes.learn.names import renamed, usual_names
from duipai.shapes.learn.spans import Caution
from duipai.shapes.model import BYTES, UNICODE, Shape
from duipai.shapes.read import split_lines

MOST_SAMPLES = 200
MOST_SAMPLE_BYTES = 80_000
_FEWEST_SAMPLES = 2


def enough_samples(inputs: Iterable[bytes]) -> list[bytes]:
    """Return the first inputs, as many as are worth the time to learn from."""
    samples: list[bytes] = []
    size = 0
    for data in inputs:
        samples.append(data)
        size += len(data)
        if len(samples) >= MOST_SAMPLES or (size >= MOST_SAMPLE_BYTES and len(samples) >= _FEWEST_SAMPLES):
            break
    return samples


def learn_shape(samples: Sequence[bytes]) -> Shape | None:
    """Return a shape that all the samples have, or None if no layout explains them."""
    return next(iter(learn_shapes(samples, [Caution(rounds=True)])), None)


def learn_shapes(samples: Sequence[bytes], cautions: Sequence[Caution]) -> list[Shape]:
    """Return the shape at each level of caution.

    They differ only in bounds and rules, never in layout or names.
    """
    for encoding in _encodings(samples):
        texts = [split_lines(sample, encoding) for sample in dict.fromkeys(samples)]
        if found := texts and all(text.tokens for text in texts) and find_layout(texts):
            break
    else:
        return []
    layout, records = closed_layout(found[0], texts) or found
    evidence = Observations(layout, records)
    bounds, laws = BoundLearner(layout, evidence), LawLearner(evidence, records)
    blocks = [laws.learn(bounds.learn(caution), caution.loose_sizes) for caution in cautions]
    names = usual_names(blocks[-1])
    is_spaced = any(text.numbers[-1] > len(text.numbers) for text in texts)
    slots = empty_slots(layout, records, texts) if is_spaced else set()
    return [Shape(renamed(with_empty_lines(block, slots), names), encoding=encoding) for block in blocks]


def _encodings(samples: Sequence[bytes]) -> list[str]:
    """Letters of any script are kept whole where the samples are UTF-8."""
    try:
        is_wide = not all(sample.decode("utf-8-sig").isascii() for sample in samples)
    except UnicodeDecodeError:
        is_wide = False
    return [UNICODE, BYTES] if is_wide else [BYTES]
