"""Draw whole columns so that they obey the rules on them; by luck alone a tree would never come up."""

from math import isqrt, prod
from random import Random
from typing import Any

from duipai.shapes.draw.domains import Domain
from duipai.shapes.draw.graphs import edge_range, random_edges
from duipai.shapes.draw.spreads import Spread, different, uniform
from duipai.shapes.expressions import Call, Expr, Scope, evaluate, names_in
from duipai.shapes.model import Number
from duipai.shapes.rules import GRAPH_RULES
from duipai.shapes.totals import totalled, wanted_total

_ORDERS = ("sorted", "increasing", "descending")
# A rule that would undo another goes before it.
_TURN = {"<=": -2, "<": -2, "distinct": -1, "diagonal": 1, "symmetric": 2} | dict.fromkeys(_ORDERS, 3)


class WrongCount(Exception):
    """The rules cannot hold for this many values, but might for `nearest`."""

    def __init__(self, nearest: int, rule: Call) -> None:
        self.nearest = nearest
        self.rule = rule


class Columns:
    """Columns of equal length. Each starts in its own spread, and the rules then reshape it."""

    def __init__(
        self, rng: Random, domains: dict[str, Domain], index: str | None, positions: range, scope: Scope
    ) -> None:
        self.rng = rng
        self.domains = domains
        self.index = index
        self.positions = positions
        self.count = len(positions)
        self.scope = scope
        self.codes: dict[str, list[int]] = {}
        self._spreads: dict[str, Spread] = {}
        self._counted: set[tuple[str, int]] = set()  # the values that occur as often as a rule says
        self._level: set[int] = set()  # the values that were last made equally frequent

    def draw(self, rules: list[Call], spreads: dict[str, Spread]) -> dict[str, list[Any]]:
        """The columns that a rule shapes or that have a spread."""
        self._spreads = spreads
        rules = [rule for rule in rules if self.domains.keys() & names_in(rule)]
        diagonals = {rule.arguments for rule in rules if rule.function == "diagonal"}
        rules = [
            rule for rule in rules if not any(Call("count", each) in rule.arguments for each in diagonals)
        ]
        pairs = {rule.arguments[:2]: rule for rule in rules if rule.function in GRAPH_RULES}
        for pair, rule in pairs.items():
            if all(name in self.domains for name in pair):
                self._edges(rule, rules)
            elif pair[0] == self.index and rule.function == "tree":
                marked = any(isinstance(other.arguments[0], Call) for other in rules)
                self._parents(str(pair[1]), self.positions, marked)
            rules = [other for other in rules if not set(pair) & set(names_in(other))]
        for rule in sorted(rules, key=lambda rule: _TURN.get(rule.function, 0)):
            self._obey(rule)
        for name in spreads:
            self._column(name)
        return {name: self.domains[name].values(codes) for name, codes in self.codes.items()}

    def _column(self, name: str) -> list[int]:
        if name not in self.codes:
            domain = self.domains[name]
            self.codes[name] = self._spreads.get(name, uniform)(self.rng, domain.low, domain.high, self.count)
        return self.codes[name]

    def _require(self, rule: Call, fewest: int, most: int | None) -> None:
        if self.count < fewest:
            raise WrongCount(fewest, rule)
        if most is not None and self.count > most:
            raise WrongCount(most, rule)

    def _known(self, *exprs: Expr) -> bool:
        return all(name in self.scope for name in names_in(*exprs))

    def _obey(self, rule: Call) -> None:
        function, arguments = rule
        names = [each for each in arguments if isinstance(each, str) and each in self.domains]
        if function == "=" and all(isinstance(each, Call) and each.function == "count" for each in arguments):
            self._equally_often(rule)
        elif (name := totalled(rule)) in self.domains and self.domains[name].is_integer:
            if self._known(*(set(names_in(rule)) - {name})):
                self._total(rule, name, wanted_total(rule, sum(self._column(name)), self.scope))
        elif isinstance(arguments[0], Call):
            self._measured(rule, arguments[0])
        elif function == "distinct" and len(names) == len(arguments):
            self._distinct(rule, names)
        elif function == "children" and len(names) == 2:
            self._children(names)
        elif function in _ORDERS and len(names) == len(arguments):
            self._ordered(rule, names)
        elif names == [arguments[0]] and self._known(*arguments[1:]):
            self._obey_one(rule, names[0], [evaluate(each, self.scope) for each in arguments[1:]])

    def _obey_one(self, rule: Call, name: str, arguments: list[Any]) -> None:
        domain, codes, side = self.domains[name], self._column(name), isqrt(self.count)
        given = map(domain.code, arguments[0] if arguments and isinstance(arguments[0], list) else arguments)
        known = [code for code in given if code is not None]
        match rule.function:
            case "symmetric" if side * side == self.count:
                for row in range(side):
                    codes[row::side] = codes[row * side : (row + 1) * side]
            case "diagonal" if known:
                if domain.width > 2:
                    self._avoid(name, known[0])
                self.codes[name][:: side + 1] = known * len(codes[:: side + 1])
            case "<=" | "<" if (
                known and isinstance(domain.kind, Number) and not isinstance(arguments[0], list)
            ):
                domain.high = max(domain.low, known[0] - (rule.function == "<"))
                del self.codes[name]
                self._column(name)
            case "<=" | ">=" if isinstance(arguments[0], list) and domain.is_integer:
                bounded = map(min if rule.function == "<=" else max, codes, map(int, arguments[0]))
                codes[: len(arguments[0])] = [min(max(code, domain.low), domain.high) for code in bounded]
            case "apart":
                self._keep_apart(name, *({domain.code(letter) for letter in each} for each in arguments))
            case "among" if known:
                codes[:] = self.rng.choices(known, k=self.count)
            case "!=" if len(known) == 1:
                self._avoid(name, known[0])
            case "stack" | "balanced" if len(known) >= 2:
                self._nest(rule, name, known)

    def _avoid(self, name: str, unwanted: int) -> None:
        domain = self.domains[name]
        if domain.width > 1:
            others = uniform(self.rng, domain.low, domain.high - 1, self.count)
            self.codes[name] = [
                other + (other >= unwanted) if code == unwanted else code
                for code, other in zip(self._column(name), others, strict=True)
            ]

    def _keep_apart(self, name: str, firsts: set[int | None], seconds: set[int | None]) -> None:
        codes, allowed = self._column(name), [*{*range(self.domains[name].width)} - seconds]
        for position in range(1, self.count if allowed else 0):
            if codes[position - 1] in firsts and codes[position] in seconds:
                codes[position] = self.rng.choice(allowed)

    def _children(self, names: list[str]) -> None:
        self.codes |= {name: [0] * self.count for name in names}
        vacancies = [(name, 0) for name in names]
        for vertex in self.rng.sample(range(1, self.count), self.count - 1):
            chosen = self.rng.randrange(len(vacancies))
            name, parent = vacancies[chosen]
            self.codes[name][parent] = vertex + 1
            vacancies[chosen] = (names[0], vertex)
            vacancies.append((names[1], vertex))

    def _distinct(self, rule: Call, names: list[str]) -> None:
        combinations = prod(self.domains[name].width for name in names)
        self._require(rule, 0, combinations)
        if len(names) > 1:
            rows = set(zip(*map(self._column, names), strict=True))
            if len(rows) == self.count:
                return
        first = self.domains[names[0]]
        if first.width >= self.count:
            self.codes[names[0]] = different(self.rng, first.low, first.high, self.count)
            return
        numbers = different(self.rng, 0, combinations - 1, self.count)
        for name in names:
            domain = self.domains[name]
            self.codes[name] = [domain.low + number % domain.width for number in numbers]
            numbers = [number // domain.width for number in numbers]

    def _ordered(self, rule: Call, names: list[str]) -> None:
        if rule.function == "increasing":
            low, high = self.domains[names[0]].low, self.domains[names[-1]].high
            self._require(rule, 0, (high - low + 1) // len(names))
            codes = different(self.rng, low, high, self.count * len(names))
        else:
            codes = [code for name in names for code in self._column(name)]
        codes.sort(reverse=rule.function == "descending")
        for position, name in enumerate(names):
            self.codes[name] = codes[position :: len(names)]

    def _nest(self, rule: Call, name: str, known: list[int]) -> None:
        opening, closing = known[:2]
        domain, closed, depth = self.domains[name], rule.function == "balanced", 0
        if closed and domain.width == 2 and self.count % 2:
            raise WrongCount(self.count - 1 or 2, rule)
        codes = self.codes[name] = uniform(self.rng, domain.low, domain.high, self.count)
        for position, code in enumerate(codes):
            if not depth and code in known[1:]:
                code = opening
            elif closed and depth >= self.count - position - (code == opening):
                code = closing
            codes[position] = code
            depth += (code == opening) - (code == closing)

    def _measured(self, rule: Call, measure: Call) -> None:
        """Obey a comparison such as `sum(a) <= 100`, `count(s, "S") = 1` or `first(s) != "0"`."""
        name, rest = measure.arguments[0], (*measure.arguments[1:], *rule.arguments[1:])
        if not isinstance(name, str) or name not in self.domains or not rest or not self._known(*rest):
            return
        domain, codes, value = self.domains[name], self._column(name), evaluate(rest[0], self.scope)
        if (
            measure.function == "sum"
            and rule.function in ("<=", "<", "=")
            and isinstance(domain.kind, Number)
        ):
            self._total(rule, name, int(value * 10**domain.kind.decimals) - (rule.function == "<"))
        elif (code := None if isinstance(value, list) else domain.code(value)) is None or not codes:
            return
        elif measure.function == "count":
            self._occurrences(rule, name, code, int(evaluate(rest[1], self.scope)))
        elif measure.function in ("first", "last"):
            end = 0 if measure.function == "first" else -1
            if rule.function == "=":
                if (name, code) in self._counted and code in codes and codes[end] != code:
                    codes[codes.index(code)] = codes[end]
                codes[end] = code
            elif codes[end] == code:
                codes[end] = domain.high if code == domain.low else domain.low

    def _occurrences(self, rule: Call, name: str, code: int, wanted: int) -> None:
        self._require(rule, wanted if rule.function in ("=", ">=") else 0, None)
        if rule.function in ("=", "<="):
            self._avoid(name, code)
            self._counted.add((name, code))
        codes = self._column(name)
        free = [position for position, cell in enumerate(codes) if cell != code]
        for position in self.rng.sample(free, max(0, min(wanted, self.count) - (self.count - len(free)))):
            codes[position] = code

    def _equally_often(self, rule: Call) -> None:
        (name, one), (other_name, other) = (
            each.arguments for each in rule.arguments if isinstance(each, Call)
        )
        if name != other_name or name not in self.domains or not self._known(one, other):
            return
        domain, codes = self.domains[str(name)], self._column(str(name))
        pair = {
            code for each in (one, other) if (code := domain.code(evaluate(each, self.scope))) is not None
        }
        level = self._level = pair | self._level if pair & self._level else pair
        places = [position for position, code in enumerate(codes) if code in level]
        share, spare = divmod(len(places), len(level) or 1)
        filler = next((code for code in range(domain.low, domain.high + 1) if code not in level), None)
        if spare and filler is None:
            raise WrongCount(self.count - spare or len(level), rule)
        values = sorted(level) * share + [filler or 0] * spare
        for position, code in zip(places, self.rng.sample(values, len(values)), strict=True):
            codes[position] = code

    def _total(self, rule: Call, name: str, total: int) -> None:
        domain, codes = self.domains[name], self._column(name)
        self._require(rule, 0, max(0, total // domain.low) if domain.low > 0 else None)
        spare, used = total - domain.low * self.count, sum(codes) - domain.low * self.count
        if used > spare >= 0:
            codes[:] = [domain.low + (code - domain.low) * spare // used for code in codes]
        elif rule.function != "=":
            return
        missing = max(0, total - sum(codes))
        for position in self.rng.sample(range(self.count), self.count):
            step = min(missing, domain.high - codes[position])
            codes[position] += step
            missing -= step

    def _edges(self, rule: Call, rules: list[Call]) -> None:
        start, end = pair = tuple(map(str, rule.arguments[:2]))
        wanted = {other.function for other in rules if other.arguments[:2] in (pair, pair[::-1])}
        if self._leads(end, start, rules, wanted):
            start, end = end, start
        wanted |= self._leads(start, end, rules, wanted) | ({"loopless"} if "!=" in wanted else set())
        wanted |= {"connected", "reachable"} if "spanned" in wanted else set()
        low = min(self.domains[name].low for name in pair)
        vertices = max(self.domains[name].high for name in pair) - low + 1
        self._require(rule, *edge_range(vertices, wanted))
        edges = random_edges(self.rng, vertices, self.count, wanted)
        ends = [low + vertex for edge in edges for vertex in edge]
        self.codes[start], self.codes[end] = ends[::2], ends[1::2]

    @staticmethod
    def _leads(start: str, end: str, rules: list[Call], wanted: set[str]) -> set[str]:
        """The ways in which the rules make each edge lead from `start` to `end`."""
        ways = set()
        if Call("<", (start, end)) in rules or Call(">", (end, start)) in rules:
            ways |= {"ordered", "loopless"}
        if Call("<=", (start, end)) in rules or Call(">=", (end, start)) in rules:
            ways.add("ordered")
        if "tree" in wanted and any(Call(name, (end,)) in rules for name in ("distinct", "increasing")):
            ways.add("rooted")
        return ways

    def _parents(self, name: str, positions: range, marked: bool) -> None:
        """The root is the vertex before the first, or is `marked` with the lowest value."""
        vertices = self.rng.sample(positions, len(positions))
        parent = dict.fromkeys(vertices[:1], self.domains[name].low)
        if not marked:
            vertices.insert(0, positions.start - 1)
        edges = random_edges(self.rng, len(vertices), max(0, len(vertices) - 1), {"tree", "rooted"})
        parent |= {vertices[child]: vertices[above] for above, child in edges}
        self.codes[name] = [parent[vertex] for vertex in positions]
