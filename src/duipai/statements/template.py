"""Read a format that is drawn as a template with dots, as AtCoder does, and the forms of queries."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import groupby, pairwise

from duipai.statements.formulas import parse_formula
from duipai.statements.layout import LineForms, Loop, Node, Value, ValueRow, values_in
from duipai.statements.phrases import meanings
from duipai.statements.sections import Sections
from duipai.statements.sentences import sentences_of, with_formulas
from duipai.statements.terms import ONE, Name, Term, Unreadable, difference, op, substituted

_SCRIPT = r"_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\d+|[A-Za-z])"
_ITEM = re.compile(rf"(\s*)(…|:|`[^`]+`|\d+|[A-Za-zα-ω]+'?(?:{_SCRIPT})?|\S)")
_PLACEHOLDER = re.compile(r"(?i)(query|case|test|testcase|event|operation|op|command|instruction)")


def is_template_line(line: str) -> bool:
    """Tell whether the line has only formulas and literals, and no comparison among them."""
    marked = with_formulas(line)
    outside = re.sub(r"\$[^$]*\$|`[^`]*`|(?i:query|case|test)\w*", "", marked)
    return not outside.strip(" .:") and not re.search("[<≤=≥>]", marked)


def template_layouts(sections: Sections) -> Iterator[list[Node]]:
    """Yield the template as it is drawn, and then with each array as the letters of a string."""
    lines = sections.lines
    with suppress(Unreadable):
        yield _read_template(lines["input"], lines["story"])
        body = _read_template(lines["input"], lines["story"])
        for value in (value for node in body for value in values_in(node) if value.count):
            value.count, value.length, value.is_text = None, value.count, True
        yield body


def _read_template(lines: list[str], story: list[str]) -> list[Node]:
    """Read the first template of the input section. Later ones say what its cases or queries look like."""
    blocks, said = [], ""
    for is_template, run in groupby(lines, is_template_line):
        if is_template:
            blocks.append((said, list(run)))
        else:
            said = " ".join(run)
    if not blocks:
        raise Unreadable
    body = _nodes(blocks[0][1])
    later = [line for _said, block in blocks[1:] for line in block]
    holds_cases = any(
        "cases" in meanings("counters", each) for said, _block in blocks[1:2] for each in sentences_of([said])
    )
    loop = next((node for node in body if isinstance(node, Loop) and _is_placeholder(node)), None)
    if loop is None and later and len(body) == 1:
        body.append(loop := Loop(next(values_in(body[0])).symbol, []))
    if loop:
        choice = query_forms(later) or (None if later else query_forms(lines) or query_forms(story))
        loop.body, loop.holds_cases = [choice] if choice else _nodes(later), holds_cases
    return body


def _is_placeholder(loop: Loop) -> bool:
    values = list(values_in(loop))
    return len(values) == 1 and bool(_PLACEHOLDER.fullmatch(values[0].symbol.name))


def query_forms(lines: Sequence[str]) -> LineForms | None:
    """Collect the lines that show a query, such as "`1 l r`: print the sum"."""
    rows: dict[str, ValueRow] = {}
    for line in lines:
        for form in re.finditer(r"(?:(?:\$[^$]+\$|`[^`]+`) ?)+", with_formulas(line)):
            code, *names = re.sub(r"\(.*|[$`,]", " ", form[0]).split() or [""]
            names = [re.sub(r"^([A-Za-z])(\d)$", r"\1_\2", name) for name in names]
            rest = form.string[form.end() :]
            stands_out = form.start() <= 1 and bool(names or form[0][0] == "`" or rest[:1] in ":—")
            stands_out |= bool(rows) and form.string[: form.start()].rstrip().endswith(("或", "或者", " or"))
            is_word = form[0].lstrip("$")[0] == "`" or (code.isupper() and names and rest[:1] == ":")
            is_code = re.fullmatch(r"\d|[-+?!]", code) or (is_word and code.replace("_", "").isalpha())
            is_listed = names and (
                "`" in form[0] or all(re.fullmatch(r"[A-Za-z]{1,3}(_\w)?", name) for name in names)
            )
            if is_code and (stands_out or is_listed) and code not in rows:
                try:
                    values = _row(" ".join(names)).values if names else []
                except Unreadable:
                    continue
                rows[code] = ValueRow([Value(Name("op"), code=code), *values])
    numbered = [row for code, row in rows.items() if code.isdigit()]
    chosen = numbered if len(numbered) > 1 else list(rows.values())
    return LineForms(chosen) if len(chosen) > 1 else None


def _nodes(lines: list[str]) -> list[Node]:
    texts = [re.sub(r"[$`]", "", with_formulas(line)).strip() for line in lines]
    if any(re.search(r"_\{1[A-Z]\}", text) for text in texts):  # two subscripts with no comma between
        texts = [re.sub(r"_\{([\dA-Z])([\dA-Z])\}", r"_{\1,\2}", text) for text in texts]
    items: list[Node | None] = [None if not text.strip("…:. ") else _row(text) for text in texts]
    return list(_folded(items, lambda node: list(values_in(node)), _loop))


def _row(text: str) -> ValueRow:
    items = [(bool(space), _name(item)) for space, item in _ITEM.findall(text)]
    joints = [
        (space, after or before)
        for (_space, before), (space, after) in pairwise(items)
        if not before or not after or before.name == after.name
    ]
    glued = {name.name for space, name in joints if name and not space} - {
        name.name for space, name in joints if name and space
    }
    return ValueRow(listed_values([name for _space, name in items], glued))


def listed_values(names: Sequence[Name | None], glued: Container[str] = ()) -> list[Value]:
    """Read a list of names, in which None stands for dots. The `glued` ones are the letters of a string."""

    def array(groups: list[list[Value]], first: Term, count: Term) -> Value:
        if len(groups[0]) > 1:
            raise Unreadable
        symbol = groups[0][0].symbol
        return (
            Value(symbol, length=count, is_text=True) if symbol.name in glued else Value(symbol, count, first)
        )

    values: list[Value] = []
    for value in _folded([Value(name) if name else None for name in names], lambda value: [value], array):
        last = values[-1] if values else None
        if last and last.symbol.name == value.symbol.name in glued:
            last.is_text, last.length = True, op("+", last.length or ONE, ONE)
        else:
            values.append(value)
    return values


def _name(item: str) -> Name | None:
    """Return the name that an item of a template stands for, or None for dots."""
    if item in "…:":
        return None
    for chain in parse_formula(item):
        if isinstance(name := chain.groups[0][0], Name):
            return name
    raise Unreadable


def _loop(groups: list[list[Node]], first: Term, count: Term) -> Node:
    one, last = (list(values_in(group[0]))[-1] for group in (groups[0], groups[-1]))
    if last.count and not one.count and isinstance(end := difference(op("+", count, first), ONE), Name):
        last.count = substituted(
            last.count, {end: Name("i")}
        )  # a triangle whose first rows are too short for dots
        return Loop(count, groups[-1], first)
    # In a triangle, the length of a row changes by the same step from each row to the next.
    for one, two in zip(*(values_in(group[0]) for group in groups[:2]), strict=False):
        if (
            one.count
            and two.count
            and isinstance(step := difference(two.count, one.count), Fraction)
            and step
        ):
            one.count = difference(one.count, op("*", step, difference(first, Name("i"))))
    return Loop(count, groups[0], first)


def _folded[Item](
    items: list[Item | None],
    values: Callable[[Item], list[Value]],
    repeated: Callable[[list[list[Item]], Term, Term], Item],
) -> Iterator[Item]:
    """Replace each run such as `a_1 b_1 a_2 b_2 … a_n b_n` by one item. None stands for the dots."""

    def symbol(item: Item) -> Name:
        return values(item)[0].symbol

    done: list[Item] = []
    rest = [item for at, item in enumerate(items) if item is not None or not at or items[at - 1] is not None]
    while rest:
        if (item := rest.pop(0)) is not None:
            done.append(item)
            continue
        after = [item for item in rest[: [*rest, None].index(None)] if item is not None]

        def names(group: list[Item]) -> list[str]:
            return [symbol(item).name for item in group]

        size = next(
            (size for size in range(1, len(after) + 1) if names(done[-size:]) == names(after[:size])), 0
        )
        if not size:
            raise Unreadable
        groups = [done[-size:], after[:size]]
        del done[-size:], after[:size], rest[:size]
        pairs = zip(symbol(groups[0][0]).index, symbol(groups[1][0]).index, strict=False)
        axis = next((axis for axis, (one, two) in enumerate(pairs) if one != two), None)
        if axis is None:
            raise Unreadable

        def follows(one: list[Item], two: list[Item], axis: int = axis) -> bool:
            if names(one) != names(two) or min(len(symbol(each[0]).index) for each in (one, two)) <= axis:
                return False
            return difference(symbol(two[0]).index[axis], symbol(one[0]).index[axis]) == ONE

        while follows(done[-size:], groups[0]):
            groups.insert(0, done[-size:])
            del done[-size:]
        while follows(groups[-1], after[:size]):
            groups.append(after[:size])
            del after[:size], rest[:size]
        first, last = (symbol(group[0]).index[axis] for group in (groups[0], groups[-1]))
        for value in (value for group in groups for item in group for value in values(item)):
            index = value.symbol.index
            value.symbol = Name(value.symbol.name, (*index[:axis], Name("i"), *index[axis + 1 :]))
        done.append(repeated(groups, first, difference(last, first, 1)))
    yield from done
