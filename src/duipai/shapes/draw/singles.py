"""Draw a group of single values: for one block, or as columns for all the rows of a table at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import gt, not_
from typing import Any

from duipai.shapes.dice import Dice, NameRole
from duipai.shapes.domains import Domain
from duipai.shapes.draw.demands import Demand
from duipai.shapes.draw.search import Search
from duipai.shapes.draw.variables import Variable
from duipai.shapes.expressions import Call
from duipai.shapes.mistakes import Unfit
from duipai.shapes.records import Columns, Record
from duipai.shapes.rules import TURNS, rule_of
from duipai.shapes.rules.context import Company, Sheet
from duipai.shapes.rules.edges import draw_edges
from duipai.shapes.traits import Trait

_REDRAWS = 2  # before a value is moved instead, which would pile values up at the limits of a rule
_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 24
_CELLS_FOR_ROUNDS = 100_000
_TRIES_OF_A_SWAP = 8


@dataclass
class Rows:
    """The rows of a table while they are drawn, a few columns at a time."""

    height: int
    columns: Columns
    index: str | None = None
    width: int = 0  # if the rows are really the cells of a grid
    view: Callable[[list[Any]], Any] = (
        list  # turns a column into what rules speak of, as letters into strings
    )


class Singles:
    """Values that are drawn together, with the laws that span the rows that they stand in."""

    def __init__(self, variables: Sequence[Variable], laws: Sequence[Demand], company: Company) -> None:
        self.variables, self.company = variables, company
        self.by_name = {each.name: each for each in variables}
        # A graph is drawn from nothing, and so would undo the work of any other rule.
        self.laws = sorted(
            laws,
            key=lambda each: (Trait.GRAPH not in rule_of(each.law).traits, TURNS[rule_of(each.law).name]),
        )
        self.ends = None if laws else _likely_ends(variables)
        self.ruled = {name for each in laws for name in each.names}
        groups = [each.names for each in laws] + [{each.name, *each.peers} for each in variables]
        groups += [condition.names for each in variables for condition in each.conditions]
        self.tied = {name for group in groups if len(group & self.by_name.keys()) > 1 for name in group}
        self._is_simple = not laws and not any(each.peers or each.conditions for each in variables)

    def one(self, dice: Dice, scope: Record) -> None:
        wishes, is_settled = [], True
        for variable in self.variables:
            try:
                low, high = variable.bounds(scope)
            except ArithmeticError:
                low, high = 1, 0
            if low > high:
                high, is_settled = low, False
            for _draw in range(1 if dice.is_exhaustive else 1 + _REDRAWS):
                code = dice.one(variable.slot, low, high)
                scope[variable.name] = code if variable.is_plain else variable.coding.value(code)
                if not (variable.conditions and is_settled and variable.broken(scope)):
                    break
            else:
                is_settled = False
            wishes.append(code)
        if not is_settled:
            Search(self.variables, dice, scope, wishes).run()

    def many(self, dice: Dice, scope: Record, rows: Rows) -> None:
        variable = self.variables[0]
        try:
            if not self._is_simple or (self.ends and dice.form):
                _Table(self, dice, scope, rows).settle()
                return
            for variable in self.variables:
                low, high = variable.bounds(scope) if rows.height else (0, 0)
                if low > high:
                    raise Unfit(variable.field)
                codes = dice.many(variable.slot, low, high, rows.height)
                rows.columns[variable.name] = codes if variable.is_plain else variable.coding.values(codes)
        except ArithmeticError:
            raise Unfit(variable.field, is_arithmetic=True) from None


def _likely_ends(variables: Sequence[Variable]) -> tuple[str, str] | None:
    """Return two columns that look like edges, though no rule says so."""
    match variables:
        case [start, end, *_] if start.slot.role is end.slot.role is NameRole.POSITION and not start.peers:
            return (start.name, end.name) if start.field.kind == end.field.kind else None
    return None


class _Table(Sheet):
    """Columns start in their spreads. Laws and rows then take turns to mend them, until all are content."""

    def __init__(self, group: Singles, dice: Dice, scope: Record, rows: Rows) -> None:
        super().__init__(dice, rows.height, scope, group.company)
        self._group, self._rows = group, rows
        self._vouched: dict[Call, dict[str, list[int]]] = {}
        self.index, self.row_width = rows.index, rows.width
        if rows.index and rows.height:
            self.first = rows.columns[rows.index][0]
        for variable in group.variables if rows.height else ():
            if not (bounds := variable.envelope(scope)):
                lows, highs = variable.row_bounds(scope, self._values(variable.peers))
                bounds = min(lows), max(min(lows), *highs)
            if bounds[0] > bounds[1]:
                raise Unfit(variable.field)
            self.domains[variable.name] = Domain(variable.coding, *bounds)

    def column(self, name: str) -> list[int]:
        if name not in self.codes:
            variable = self._group.by_name[name]
            self.codes[name] = self._spread(variable, self._values(variable.peers), self.height)
        return self.codes[name]

    def row_bounds(self, name: str) -> tuple[list[int], list[int]] | None:
        variable = self._group.by_name[name]
        return variable.row_bounds(self.scope, self._values(variable.peers)) if variable.peers else None

    def is_tied(self, name: str) -> bool:
        return name in self._group.tied

    def vouch(self, law: Call) -> None:
        self._vouched[law] = {name: list(self.codes[name]) for name in self.own(law.arguments)}

    def _is_vouched(self, law: Call) -> bool:
        """Tell whether a rule answers for the law, and nothing has changed its columns since."""
        return law in self._vouched and all(
            self.codes[name] == codes for name, codes in self._vouched[law].items()
        )

    def settle(self) -> None:
        group, waiting, before = self._group, self._group.laws, dict[str, list[int]]()
        if not self.height:
            self._rows.columns |= {name: [] for name in group.by_name}
            waiting = self._broken()
        else:
            if group.ends and self.dice.form:
                draw_edges(self, *group.ends)
            waiting = self._broken() if self.dice.is_exhaustive else waiting
            for _round in range(min(max(_FEWEST_ROUNDS, _CELLS_FOR_ROUNDS // self.height), _MOST_ROUNDS)):
                for demand in waiting:
                    rule_of(demand.law).draw(demand.law, self)
                for at in range(len(group.variables)):
                    self._mend_rows(at)
                if not (waiting := self._broken()):
                    break
                if self.codes == before:
                    break
                before = {name: list(codes) for name, codes in self.codes.items()}
                self.is_first_round = False
                self.shaped.clear()
            self._rows.columns |= self._values(list(group.by_name))
        if waiting:
            raise Unfit(waiting[0].origin)

    def _values(self, names: Sequence[str] | set[str]) -> Columns:
        """Return the values of those of these names that are columns."""
        own, given = self._group.by_name, self._rows.columns
        columns = {name: given[name] for name in names if name in given}
        if self.height:
            columns |= {name: own[name].coding.values(self.column(name)) for name in own if name in names}
        return columns

    def _broken(self) -> list[Demand]:
        if not (laws := [each for each in self._group.laws if not self._is_vouched(each.law)]):
            return []
        view, own = self._rows.view, self._group.by_name
        columns = self._values(self._group.ruled)
        known = self.scope | {
            name: view(values) if name in own else values for name, values in columns.items()
        }
        return [each for each in laws if not rule_of(each.law).holds(each.law, known)]

    def _spread(self, variable: Variable, peers: Columns, height: int) -> list[int]:
        _coding, low, high = self.domains[variable.name]
        codes = self.dice.many(variable.slot, low, high, height)
        return (
            self._within(variable, codes, *variable.row_bounds(self.scope, peers))
            if variable.peers
            else codes
        )

    def _within(self, variable: Variable, codes: list[int], lows: list[int], highs: list[int]) -> list[int]:
        """Move each code into its row's bounds. One at an end of the whole range goes to that end of them."""
        _coding, least, most = self.domains[variable.name]
        rows = zip(codes, lows, highs, strict=True)
        if variable.slot.is_size:
            return [
                low if code < low else code if code < high else max(low, high) for code, low, high in rows
            ]
        return [
            code if low <= code <= high
            else low if high < low or code <= least
            else high if code >= most
            else low + (code - least) % (high - low + 1)
            for code, low, high in rows
        ]  # fmt: skip

    def _mend_rows(self, at: int) -> None:
        """Make each row obey the bounds and the conditions of this variable."""
        variable = self._group.variables[at]
        name, is_fresh, stuck = variable.name, variable.name not in self.codes, list[int]()
        _coding, low, high = self.domains[name]
        if is_fresh:
            self.codes[name] = self.dice.many(variable.slot, low, high, self.height)
        if bounds := self.row_bounds(name):
            self.codes[name] = self._within(variable, self.codes[name], *bounds)
            stuck = list(compress(count(), map(gt, *bounds)))
        elif not is_fresh and not low <= min(codes := self.codes[name]) <= max(codes) <= high:
            self.codes[name] = [min(max(code, low), high) for code in codes]
        if variable.conditions:
            needs = {each for condition in variable.conditions for each in condition.names}
            columns = self._values({*needs, *variable.peers})
            bad = self._failing(variable, columns)
            if bad and not self.dice.is_exhaustive:
                bad = (self._swapped if name in self._group.ruled else self._redrawn)(variable, columns, bad)
            stuck = sorted({*stuck, *bad})
        if stuck:
            self._search(self._group.variables[: at + 1], stuck)

    def _failing(self, variable: Variable, columns: Columns) -> list[int]:
        results = [condition.by_rows(self.scope, columns) for condition in variable.conditions]
        passes = results[0] if len(results) == 1 else map(all, zip(*results, strict=True))
        return list(compress(count(), map(not_, passes)))

    def _redrawn(self, variable: Variable, columns: Columns, bad: list[int]) -> list[int]:
        """Draw the bad cells again for as long as that helps. Returns those that are left."""
        codes, before = self.codes[variable.name], 2 * len(bad)
        while bad and len(bad) < 0.9 * before:
            part = {name: list(map(values.__getitem__, bad)) for name, values in columns.items()}
            fresh = self._spread(variable, part, len(bad))
            for row, code in zip(bad, fresh, strict=True):
                codes[row] = code
            part[variable.name] = variable.coding.values(fresh)
            before, bad = len(bad), list(map(bad.__getitem__, self._failing(variable, part)))
        return bad

    def _swapped(self, variable: Variable, columns: Columns, bad: list[int]) -> list[int]:
        """Exchange bad cells with others, which keeps a permutation one. Returns those that are left."""
        name, codes, left = variable.name, self.codes[variable.name], []
        if (
            variable.peers
            or name in self.shaped
            or any(
                Trait.TALLIED not in rule_of(each.law).traits
                for each in self._group.laws
                if name in each.names
            )
        ):
            return bad

        def fits(row: int, code: int) -> bool:
            cells = {each: values[row] for each, values in columns.items()}
            return not variable.broken(self.scope | cells | {name: variable.coding.value(code)})

        for row in bad:
            others = (self.rng.randrange(self.height) for _try in range(_TRIES_OF_A_SWAP))
            other = next(
                (each for each in (row, *others) if fits(row, codes[each]) and fits(each, codes[row])), None
            )
            if other is None:
                left.append(row)
            else:
                codes[row], codes[other] = codes[other], codes[row]
        return left

    def _search(self, variables: Sequence[Variable], stuck: list[int]) -> None:
        needs = {name for each in variables for c in each.conditions for name in c.names}
        needs |= {name for each in variables for name in each.peers}
        given = {name: values for name, values in self._rows.columns.items() if name in needs}
        columns, scope = [self.codes[each.name] for each in variables], dict(self.scope)
        found: dict[tuple[int, ...], list[int]] = {}  # extreme spreads make many rows alike
        for row in stuck:
            wishes = tuple([codes[row] for codes in columns])
            if given or wishes not in found:
                scope |= {name: values[row] for name, values in given.items()}
                found[wishes] = Search(variables, self.dice, scope, wishes).run()
            for codes, code in zip(columns, found[wishes], strict=True):
                codes[row] = code
