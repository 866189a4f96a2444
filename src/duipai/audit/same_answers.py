"""Notices when nearly all answers are the same, so that a pass says little."""

from collections import Counter
from collections.abc import Sequence

from duipai.data import Data, head_of
from duipai.i18n import _
from duipai.model import Request

_LEAST_TESTS, _MOST_TESTS = 20, 2000
_BYTES_READ = 512  # of each answer
_NEARLY_ALL = 0.95
_MOST_SHOWN_CHARACTERS = 40


class AnswerCounts:
    """Counts the lines of the answers, since one input often holds many cases or queries."""

    def __init__(self) -> None:
        self._heads: list[bytes] = []
        self._example = b""

    def add(self, requests: Sequence[Request], answers: Sequence[Data]) -> None:
        if requests and not self._example:
            self._example = head_of(requests[0].input, _BYTES_READ)
        self._heads += [head_of(answer, _BYTES_READ) for answer in answers[: _MOST_TESTS - len(self._heads)]]

    def complaint(self) -> str | None:
        lines = Counter(filter(None, map(bytes.strip, b"\n".join(self._heads).splitlines())))
        if len(self._heads) < _LEAST_TESTS or not lines:
            return None
        [(commonest, count)] = lines.most_common(1)
        if count < _NEARLY_ALL * lines.total():
            return None
        message = _('In the first {tests:,} inputs, {percent}% of the answers are "{answer}".').format(
            tests=len(self._heads), percent=100 * count // lines.total(), answer=_shown(commonest)
        )
        if count < lines.total():
            return f"{message}\n" + _("Have the generator make the other answers likelier.")
        advice = _(
            'Either the generator misses the other answers, or the programs cannot read its input: "{input}"'
        )
        return f"{message}\n{advice.format(input=_shown(self._example))}"


def _shown(text: bytes) -> str:
    words = " ".join(text.decode(errors="replace").split())
    return words[:_MOST_SHOWN_CHARACTERS] + "..." * (len(words) > _MOST_SHOWN_CHARACTERS)
