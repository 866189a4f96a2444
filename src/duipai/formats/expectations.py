"""Describes what a setter declares about a solution's results, such as "accepted", "wrong" or "scores 30"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from duipai.model import Verdict

FAILURES = frozenset({Verdict.WA, Verdict.RE, Verdict.TLE, Verdict.ILE, Verdict.MLE, Verdict.OLE})
TIMEOUTS = frozenset({Verdict.TLE, Verdict.ILE})
_NUMBER = r"\d{1,9}(?:\.\d+)?"


@dataclass(frozen=True)
class Expectation:
    """Makes one claim about a solution's results. Each field that is set must hold."""

    permitted: frozenset[Verdict] = frozenset()  # every test has one of these
    required: frozenset[Verdict] = frozenset()  # some test has one of these
    overall: frozenset[Verdict] = frozenset()  # the solution's own verdict is one of these
    score: tuple[float, float] | None = None  # the least and the most
    loses_points: bool = False
    passed_subtasks: frozenset[str] | None = None  # it passes these subtasks and fails every other
    message: str = ""  # the checker says this on some test
    tests: frozenset[str] | None = None  # the names of the tests that the claim is about, if not all

    def rules_out_a_pass(self, full_score: float) -> bool:
        """Tell whether a solution that passes every test would break this claim."""
        if self.loses_points or self.passed_subtasks is not None:
            return True
        if self.score and self.tests is None and self.score[1] < full_score:
            return True
        return any(each and Verdict.AC not in each for each in (self.permitted, self.required, self.overall))


ACCEPTED = Expectation(permitted=frozenset({Verdict.AC}))
REJECTED = Expectation(required=FAILURES)


def failing_with(verdicts: Iterable[Verdict]) -> Expectation:
    """Expect one of these verdicts on some test, and no other kind of failure."""
    required = frozenset(verdicts)
    return Expectation(required | {Verdict.AC}, required)


WORDS = {
    "accepted": ACCEPTED,
    "ac": ACCEPTED,
    "brute": Expectation(permitted=(FAILURES - {Verdict.WA}) | {Verdict.AC}),  # right wherever it finishes
    "wrong": REJECTED,
    "slow": failing_with(TIMEOUTS),
    "tle": failing_with(TIMEOUTS),
    "wa": failing_with([Verdict.WA]),
    "re": failing_with([Verdict.RE]),
    "mle": failing_with([Verdict.MLE]),
}


def parse_expectation(text: str) -> Expectation | None:
    """Read a declaration of `duipai.toml`: one of the words, "scores 30", "scores 30..60" or "passes 1 2"."""
    text = text.strip().lower()
    if found := re.fullmatch(rf"(?:scores\s+)?({_NUMBER})(?:\s*\.\.\s*({_NUMBER}))?", text):
        least, most = float(found[1]), float(found[2] or found[1])
        return Expectation(score=(least, most)) if least <= most else None
    if found := re.fullmatch(r"passes((?:[\s,，]+[^\s,，]+)+)", text):
        return Expectation(passed_subtasks=frozenset(re.findall(r"[^\s,，]+", found[1])))
    return WORDS.get(text)
