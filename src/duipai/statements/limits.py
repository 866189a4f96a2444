"""Read how a solution is judged: the limits on time and memory, and which outputs count as right."""

import re
from fractions import Fraction
from typing import NamedTuple

from duipai.statements.layout import INDEXES
from duipai.statements.markup import TextLine
from duipai.statements.pasted import plain_characters
from duipai.statements.phrases import find, meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import Sentence
from duipai.statements.terms import walk

_AMOUNT = r"[^\d.。]{0,20}?(\d+(?:\.\d+)?)[\s$]*"
_TIME = re.compile(
    rf"(?:time\s*limit|时间限制|时限){_AMOUNT}(ms|millisec|毫秒|s(?![a-z])|sec|秒)", re.IGNORECASE
)
_MEMORY = re.compile(
    rf"(?:memory\s*limit|[内空][存间]限制){_AMOUNT}(k|m|g)(?:i?b|ilo|ega|iga|ebi|ibi)", re.IGNORECASE
)
_REFUSAL = re.compile(r"-1|(no|nie|impossible|no (solution|answer)s?)[.!]?", re.IGNORECASE)
_LARGEST_TOLERANCE = Fraction(1, 10)


class StatedJudging(NamedTuple):
    """Holds what a statement says about judging. None stands for what it does not say."""

    seconds: float | None = None
    memory_bytes: int | None = None
    tolerance: float | None = None
    ignores_case: bool = False
    several_answers: str | None = None  # the sentence that allows them
    refusals: frozenset[str] = frozenset()  # what is printed where there is no answer, in lower case
    is_interactive: bool = False


def read_judging(lines: list[TextLine], sections: Sections) -> StatedJudging:
    text = plain_characters(" ".join(line.text for line in lines if not line.is_code))
    time, memory = _TIME.search(text), _MEMORY.search(text)
    sentences = sections.sentences

    def saying(meaning: str, *parts: str) -> list[Sentence]:
        return [each for part in parts for each in sentences[part] if meaning in meanings("answers", each)]

    tokens = (
        token for each in saying("error", "output", "notes", "story", "constraints") for token in each.tokens
    )
    numbers = (part for token in tokens for term in token.terms for part in walk(term))
    tolerance = next(
        (each for each in numbers if isinstance(each, Fraction) and 0 < each <= _LARGEST_TOLERANCE), None
    )
    several = saying("several", "output") or (
        [] if tolerance else saying("special", "output", "notes", "story", "explanation")
    )
    return StatedJudging(
        float(time[1]) / (1000 if time[2].lower()[0] in "m毫" else 1) or None if time else None,
        int(float(memory[1]) * 1024 ** ("kmg".index(memory[2].lower()) + 1)) or None if memory else None,
        float(tolerance) if tolerance else None,
        bool(saying("any_case", "output")),
        several[0].text if several else None,
        frozenset(
            match.slots["mark"][0].text.lower()
            for sentence in saying("no_answer", "output")
            if INDEXES[0] not in sentence.names  # "-1 if the i-th is left out" is part of an answer
            for match in find("refusals", sentence)
            if _REFUSAL.fullmatch(match.slots["mark"][0].text)
        ),
        bool(sentences["interaction"] or saying("interactive", "story", "input"))
        and not saying("batch", "story", "input"),
    )
