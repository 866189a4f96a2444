"""Leads are disagreements that are not sure to be the solution's fault. They never change a verdict."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from duipai.data import bytes_of
from duipai.i18n import _, with_commas
from duipai.judging.model import Outcome, Test, passed
from duipai.judging.programs import Programs
from duipai.model import Role, Verdict
from duipai.search.conclude import save_failure
from duipai.search.confirm import outcome_of
from duipai.search.context import Context
from duipai.search.explorer import Tried, cause_of, programs_behind
from duipai.search.results import Failure, Lead

if TYPE_CHECKING:
    from duipai.inputs.survey import ShapeGuesses

_MOST_LEADS = 3
_MOST_UNREAD = 3
_MOST_TRIES = 5  # at disagreements that assume the same, but do not stand up
_SHRINKING_SECONDS = 3.0
_DOUBTFUL_SIZE = 2  # statements often rule out this size or less
_BROKEN_RULE = "where"  # no value can have this name


class _Assumption(NamedTuple):
    """One way in which an input goes beyond the generator's."""

    name: str
    size: int | None = None  # if the name is a count


class Leads:
    """Turns the disagreements of a search into a few leads, each of which assumes something else."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.found: list[Lead] = []
        self._shown: list[frozenset[_Assumption]] = []
        self._shape_misses_a_rule: bool | None = None  # not known until the first disagreement
        self._beyond_ranges = 0  # how many of the leads
        self._tries: Counter[frozenset[_Assumption]] = Counter()

    @property
    def are_enough(self) -> bool:
        return len(self.found) >= _MOST_LEADS

    def consider(self, doubts: Sequence[Tried]) -> None:
        """Confirm, shrink, save and show those of these disagreements that are news."""
        weighed = [(frozenset(self._assumptions(each)), each) for each in doubts if not self.are_enough]
        for assumed, (test, result, _obstacle) in sorted(weighed, key=lambda pair: len(pair[0])):
            if isinstance(result, Outcome) and self._is_news(assumed) and self._means_something(test):
                self._tries[assumed] += 1
                if failure := self._confirmed(test, result):
                    self._follow(failure, assumed)

    def add_outdated(self, failure: Failure) -> None:
        """Show a saved input that still fails, but that the generator may no longer make."""
        if not self.are_enough:
            question = _("An earlier generator made {name}: does the statement allow it?")
            self._show(failure, question.format(name=failure.test.name))

    def add_guessed(self, failure: Failure) -> None:
        """Show a failure on an input for which the generator's sizes were guessed."""
        from duipai.search.shrink import shrink_failure

        if not self._context.workspace.settings.no_shrink:
            failure, _interrupted = shrink_failure(replace(self._context, notes=[]), failure)
        unsure = replace(failure, test=failure.test._replace(legal=False))
        self._show(unsure, _("Does the statement allow these sizes?"))

    def add_outgrown(self, failure: Failure, constant: int) -> None:
        """Show a failure that is gone once this constant of the reference is doubled."""
        question = _("They agree if {constant} in {name} is doubled: is it too small for this input?")
        name = self._context.workspace.roles[Role.REFERENCE].name
        unsure = replace(failure, test=failure.test._replace(legal=False))
        self._show(unsure, question.format(constant=constant, name=name), doubts_reference=True)

    def _means_something(self, test: Test) -> bool:
        surveyor = self._context.surveyor
        return not (surveyor and self._shape_misses_a_rule) or test.input in surveyor.result().lowered

    def _is_news(self, assumed: frozenset[_Assumption]) -> bool:
        # The last place is kept for a lead within the generator's own ranges.
        has_room = _is_in_range(assumed) or self._beyond_ranges < _MOST_LEADS - 1
        is_spent = self.are_enough or self._tries[assumed] >= _MOST_TRIES
        return has_room and not (is_spent or self._is_known(assumed))

    def _is_known(self, assumed: frozenset[_Assumption]) -> bool:
        """Tell whether a disagreement with these assumptions is likely to be one that was shown."""
        # Nearly every bug also shows where both the sizes and the values fall, as in n = 1, a = 0.
        if self.found and len({each.size is None for each in assumed if each.name != _BROKEN_RULE}) > 1:
            return True
        # Whatever shows with three items mostly shows with two as well.
        beyond = frozenset(each for each in assumed if each.size != _DOUBTFUL_SIZE)
        return any(shown & assumed or shown == beyond for shown in self._shown)

    def _confirmed(self, test: Test, seen: Outcome) -> Failure | None:
        if seen.verdict is Verdict.UB:
            return Failure(test, seen)
        programs = replace(programs_behind(seen, self._context.programs), shape=None)
        learned = self._learned
        if learned and not (self._is_credible(test, seen, programs, learned) and self._means_something(test)):
            return None
        return Failure(test, truth) if (truth := outcome_of(programs, test)) and not passed(truth) else None

    def _is_credible(self, test: Test, seen: Outcome, programs: Programs, learned: ShapeGuesses) -> bool:
        """Tell whether the reference treats the input like a legal one.

        The first call also tries the shape.
        """
        from duipai.search.candidates import CandidateJudge, hurried
        from duipai.search.hidden_rules import misses_a_rule

        surveyor = self._context.surveyor
        assert surveyor
        programs = hurried(programs, test, seen)
        with closing(CandidateJudge(programs, test.seed or 0, lambda each: not passed(each))) as judge:
            judge.watch_reference(surveyor.result().samples)
            if self._shape_misses_a_rule is None:
                self._shape_misses_a_rule = surveyor.may_hide_rules and misses_a_rule(
                    learned.cautious, judge.first_failing
                )
            return judge.first_failing([bytes_of(test.input)]) is not None

    def _follow(self, failure: Failure, assumed: frozenset[_Assumption]) -> None:
        from duipai.search.shrink import Terms, shrink_failure

        context, learned = self._context, self._learned
        if not context.workspace.settings.no_shrink:
            terms = Terms(
                learned.wide if learned else context.workspace.shape,
                lambda data: not learned or _beyond_generator(data, learned).keys() <= assumed,
                _SHRINKING_SECONDS,
            )
            failure, interrupted = shrink_failure(replace(context, notes=[]), failure, terms)
            if interrupted:
                raise KeyboardInterrupt
        assumptions = self._assumptions(Tried(failure.test, failure.outcome))
        is_known = self._is_known(frozenset(assumptions))
        self._shown += [assumed, frozenset(assumptions)]
        if not is_known:
            self._beyond_ranges += bool(learned) and not _is_in_range(assumptions)
            self._show(failure, self._question(failure.test, assumptions))

    def _show(self, failure: Failure, question: str, *, doubts_reference: bool = False) -> None:
        """Save and show a lead, unless the solution goes wrong on the same line as in an earlier one."""
        context = self._context
        cause = cause_of(context.workspace, context.programs, failure.test, failure.outcome)
        if (
            cause
            and cause.line
            and any(each.cause and each.cause.place == cause.place for each in self.found)
        ):
            return
        lead = Lead(save_failure(context, failure), question, cause, doubts_reference)
        self.found.append(lead)
        self._context.on_event(lead)

    @property
    def _learned(self) -> ShapeGuesses | None:
        surveyor = self._context.surveyor
        return surveyor.result().learned if surveyor and not self._context.workspace.shape else None

    def _assumptions(self, tried: Tried) -> dict[_Assumption, str]:
        """With no learned shape, all inputs assume the same, and only their verdicts tell them apart."""
        if learned := self._learned:
            return _beyond_generator(bytes_of(tried.test.input), learned)
        return {_Assumption(tried.result.verdict): ""} if isinstance(tried.result, Outcome) else {}

    def _question(self, test: Test, assumptions: dict[_Assumption, str]) -> str:
        workspace = self._context.workspace
        if workspace.shape and workspace.statement:
            if workspace.shape_is_certain and (sizes := workspace.guessed_sizes_in(test.input)):
                question = _("{name} gives no lower bound: does it allow {values}?")
                ones = with_commas([f"{size} = 1" for size in sizes])
                return question.format(name=workspace.statement.name, values=ones)
            question = _("{name} was not fully read: does it allow this input?")
            return "\n".join(
                [question.format(name=workspace.statement.name), *workspace.statement.unread[:_MOST_UNREAD]]
            )
        if values := [text for each, text in assumptions.items() if text and each.name != _BROKEN_RULE]:
            question = _("Your generator never gives {values}: does the statement allow it?")
            return question.format(values=with_commas(values))
        if broken := assumptions.get(_Assumption(_BROKEN_RULE)):
            return _("Your generator gives no input like this: does the statement allow it?") + f"\n{broken}"
        return _("Your generator has not made this input: does the statement allow it?")


def _is_in_range(assumed: Iterable[_Assumption]) -> bool:
    return all(each.name == _BROKEN_RULE for each in assumed)


def _beyond_generator(data: bytes, learned: ShapeGuesses) -> dict[_Assumption, str]:
    """Return each way in which an input departs from the generator's, with its text."""
    from duipai.shapes.read import violation_of

    found = dict(_values_beyond(data, learned))
    if broken := violation_of(learned.ruled, data):
        found[_Assumption(_BROKEN_RULE)] = broken
    return found


def _values_beyond(data: bytes, learned: ShapeGuesses) -> Iterator[tuple[_Assumption, str]]:
    from duipai.shapes.extents import ranges_in

    for name, (low, high) in ranges_in(learned.wide, data).items():
        least, most = learned.ranges.get(name, (low, high))
        if name in learned.wide.sizes or name.startswith("len("):
            if low < least and low <= _DOUBTFUL_SIZE:
                yield _Assumption(name, int(low)), f"{name} = {low}"
        elif low < least:
            yield _Assumption(name), f"{name} = {low}"
        elif high > most:
            yield _Assumption(name), f"{name} = {high}"
