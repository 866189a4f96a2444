"""The rules between the columns of a table: graphs, ranges, and sequences of operations."""

from collections.abc import Iterator
from itertools import accumulate, pairwise, permutations

from duipai.shapes.expressions import Call, call, plus, split_offset
from duipai.shapes.learn.trials import LEAST_EVIDENCE, Trials, literal
from duipai.shapes.model import Field, Number, OneOf, Repeat
from duipai.shapes.pointers import Pointers

_LEAST_OPERATIONS = 30


def graph_laws(trials: Trials, pointers: Pointers, repeat: Repeat, after_array: bool) -> list[Call]:
    ends = [each for each in repeat.fields.values() if each.name in pointers.size_of and not each.count][:2]
    sizes = {pointers.size_of[each.name] for each in ends}
    if len(ends) < 2 or len(sizes) > 1 or len(trials.values(ends[0])) < 2:
        return []
    (u, v), size = (each.name for each in ends), sizes.pop()
    counted_by, offset = split_offset(repeat.count.span.high)
    if counted_by == size and (trees := trials.first_true(call("tree" if offset else "children", u, v))):
        return trees
    if len(trials.values(ends[0])) < LEAST_EVIDENCE:
        return []
    laws = trials.first_true(call("forest", u, v), call("simple", u, v))
    if after_array and not (laws or trials.true(call("!=", u, v))):
        return []  # ranges in that array
    connected = trials.first_true(call("connected", u, v, size))
    acyclic = [] if laws[:1] == [call("forest", u, v)] else trials.first_true(call("acyclic", u, v))
    ordered = {u, v} & (ends[0].needs | ends[1].needs)
    return laws + connected + ([] if ordered else acyclic)


def path_laws(trials: Trials, pointers: Pointers, graph: Call, singles: list[Field]) -> list[Call]:
    """Where the arcs lead from the first vertex, or from one that the input names."""
    u, v = graph.arguments[:2]
    size = pointers.size_of[str(u)]
    base = pointers.base[size]
    named = [each.name for each in singles if pointers.size_of.get(each.name) == size]
    source, target = named[0] if named else base, named[1] if named[1:] else plus(size, base - 1)
    return trials.first_true(call("spanned", u, v, source, size), call("reachable", u, v, source, target))


def pair_laws(trials: Trials, fields: list[Field], known: list[Call]) -> list[Call]:
    numbers = [each for each in fields if isinstance(each.kind, Number)][:2]
    if len(numbers) < 2 or len(trials.values(numbers[0])) < 2 * LEAST_EVIDENCE:
        return []
    pair = [each.name for each in numbers]
    if max(map(len, trials.columns(pair[0]))) < 2:
        return []
    laws = trials.first_true(call("increasing", *pair), call("sorted", *pair))
    unique = ("tree", "forest", "children", "simple", "distinct", "increasing")
    if any(law.function in unique and law.arguments[0] in pair for law in known + laws):
        return laws
    return laws + trials.first_true(call("distinct", *pair))


def operation_laws(trials: Trials, choice: OneOf) -> Iterator[Call]:
    name, codes = choice.code_name, list(choice.by_code)
    if len(trials.evidence.of[name].values) < _LEAST_OPERATIONS:
        return
    for push, pop in permutations(codes, 2):
        law = call("stack", name, literal(push), literal(pop))
        if trials.true(law) and _runs_empty(trials, name, push, pop):
            others = (literal(each) for each in codes if each not in (push, pop))
            peeks = (each for each in others if trials.true(call("stack", *law.arguments, each)))
            yield call("stack", *law.arguments, *peeks)
    operands = [[each.name for each in line.fields if isinstance(each.kind, Number)] for line in choice.lines]
    for removed, added in permutations([each[0] for each in operands if len(each) == 1], 2):
        yield from trials.first_true(call("removes", removed, added), call("recalls", removed, added))


def _runs_empty(trials: Trials, name: str, push: int | str, pop: int | str) -> bool:
    """Whether a pop ever takes the last thing; if none does, the pushes may just be more frequent."""
    depths = (accumulate((code == push) - (code == pop) for code in codes) for codes in trials.columns(name))
    return any((1, 0) in pairwise(each) for each in depths)
