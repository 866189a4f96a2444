"""Find values for a few variables that obey their conditions and lie near those wished for."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from duipai.shapes.dice import Dice, Lean
from duipai.shapes.draw.variables import Condition, Variable
from duipai.shapes.mistakes import Unfit
from duipai.shapes.records import Record
from duipai.shapes.rules.comparisons import boundary, outwards

_MOST_STEPS = 20_000
_MOST_CHAINED = 3  # conditions that each move a value on from where the last left it
_NEIGHBOURS = 5
_MOST_OPTIONS = 100


class Search:
    """A search in depth, which goes back straight to the variables that a failure depends on."""

    def __init__(
        self, variables: Sequence[Variable], dice: Dice, scope: Record, wishes: Sequence[int]
    ) -> None:
        self._variables, self._dice, self._scope = variables, dice, scope
        self._wishes, self._codes = list(wishes), list(wishes)
        self._blamed: set[str] = set()
        self._cause: Unfit | None = None
        self._steps = 0
        self._is_thorough = False  # points inside a range are tried too, which is slow where none will do
        self._is_probing = False  # an earlier variable only wants to know whether there is a way

    def run(self) -> list[int]:
        """Draw the columns and return their codes. Their values are left in the scope."""
        self._share_sizes()
        for is_thorough in (False, True):
            self._is_thorough = is_thorough
            if self._settle(0):
                return self._codes
        self._dice.drawn += self._steps
        raise self._cause or Unfit(self._variables[0].field)

    def _share_sizes(self) -> None:
        """Under a limit such as `n*m <= 1e6`, keep the first size from taking it all."""
        sizes = {each.name: at for at, each in enumerate(self._variables) if each.slot.is_size}
        others = {each.name for each in self._variables} - sizes.keys()
        limits = [
            condition
            for at in sizes.values()
            for condition in self._variables[at].conditions
            if condition.law.function[0] in "<>" and len(condition.names & sizes.keys()) > 1
            if others.isdisjoint(condition.names)
        ]
        if not limits:
            return
        sharing = [at for name, at in sizes.items() if any(name in each.names for each in limits)]
        most = max(self._wishes[at] for at in sharing)
        if self._allows(limits, sharing, most) or (lean := self._dice.lean()) is Lean.FIRST:
            return
        capped = sharing if lean is Lean.EVEN else sharing[:-1]
        cap = boundary(1, most, lambda cap: self._allows(limits, capped, cap))
        if self._allows(limits, capped, cap) or (self._dice.largest and self._allows(limits, sharing, 1)):
            for at in sharing[:-1]:
                self._wishes[at] = min(self._wishes[at], cap)

    def _allows(self, limits: list[Condition], capped: list[int], cap: int) -> bool:
        try:
            for at, variable in enumerate(self._variables):
                low, high = variable.bounds(self._scope)
                code = min(self._wishes[at], high, cap if at in capped else high)
                self._scope[variable.name] = variable.coding.value(max(low, code))
        except ArithmeticError:
            return False
        return all(each.holds(self._scope) for each in limits)

    def _settle(self, at: int) -> bool:
        """Set the variables from this one on. On failure, `_blamed` names those that had a part in it."""
        if at == len(self._variables):
            return True
        variable, scope = self._variables[at], self._scope
        try:
            low, high = variable.bounds(scope)
        except ArithmeticError:
            low, high, self._cause = 1, 0, self._cause or Unfit(variable.field, is_arithmetic=True)
        blamed = set(variable.field.needs)
        if low > high:
            self._blamed, self._cause = blamed, self._cause or Unfit(variable.field)
            return False
        broken: dict[int, Condition | None] = {}  # for each code that failed; None if a later variable did

        def fits(code: int) -> bool:
            if code in broken or not low <= code <= high or self._steps > _MOST_STEPS:
                return False
            self._steps += 1
            self._codes[at], scope[variable.name] = code, variable.coding.value(code)
            if condition := variable.broken(scope):
                self._blamed, self._cause = condition.names, self._cause or Unfit(condition.origin)
            elif self._settle(at + 1):
                return True
            broken[code] = condition
            blamed.update(self._blamed)
            return False

        def fits_near(code: int, depth: int = _MOST_CHAINED) -> bool:
            """Return the code, or one that the rule which it breaks suggests."""
            if code in broken or not low <= code <= high:
                return False
            if fits(code):
                return True
            condition = broken.get(code)
            if not (depth and condition and variable.is_plain):
                return False
            here = scope | {variable.name: code}
            try:
                others = condition.rule.suggest(condition.law, variable.name, low, high, here)
                # Only a first suggestion is followed further, which keeps a hopeless search short.
                return any(fits_near(each, 0 if nth else depth - 1) for nth, each in enumerate(others))
            except ArithmeticError:
                return False

        wish = min(max(self._wishes[at], low), high)
        if fits_near(wish):
            return True
        if variable.name in blamed:
            nearby = islice(
                outwards(wish, low, high), _MOST_OPTIONS if variable.coding.options else _NEIGHBOURS
            )
            if any(map(fits, nearby)):
                return True
            inside = (low + (1 << power) for power in range((high - low).bit_length() * self._is_thorough))
            if self._from_afar(at, wish, chain((low, high, low + 1, low + 2), inside), fits_near):
                return True
        self._blamed = blamed
        return False

    def _from_afar(self, at: int, wish: int, anchors: Iterator[int], fits: Callable[[int], bool]) -> bool:
        """Find any code that will do, and then close in on the wish from there."""
        is_asked, self._is_probing = self._is_probing, True
        is_found = any(map(fits, anchors))
        if is_found and not is_asked:
            best = self._codes[at]

            def improves(code: int) -> bool:
                nonlocal best
                if is_better := fits(code) and abs(self._codes[at] - wish) <= abs(best - wish):
                    best = self._codes[at]
                return is_better

            boundary(best, wish, improves)
            self._is_probing, self._steps = False, 0
            is_found = fits(best)
        self._is_probing = is_asked
        return is_found
