"""Turn a table of subtasks into sentences, one for each row."""

import re
from collections.abc import Iterator
from itertools import groupby

from duipai.statements.formulas import plain_formula

_ARRAY = re.compile(r"\\begin\{array\}\{[^}]*\}(.*)\\end\{array\}")
_BARE_RULE = re.compile(r"[-: ]+(?:\|[-: ]+)+")  # under the heads of a table with no bars at its sides
_CELL = re.compile(r"(?:\$[^$]*\$|[^|])+")


def without_tables(lines: list[str]) -> Iterator[str]:
    widths = {line.count("|") + 1 for line in lines if _BARE_RULE.fullmatch(line)}

    def is_row(line: str) -> bool:
        return (line.startswith("|") and line.count("|") > 1) or len(_cells(line)) in widths

    for is_table, run in groupby(lines, is_row):
        if is_table:
            yield from _rows(list(map(_cells, run)))
            continue
        for line in run:
            if array := _ARRAY.search(line):
                rows = re.split(r"\\\\|\\cr\b", array[1].replace("\\hline", ""))
                yield from _rows([row.split("&") for row in rows])
            else:
                yield line


def _cells(line: str) -> list[str]:
    return [cell.replace("\\|", "|") for cell in _CELL.findall(re.sub(r"\|(?=\|)", "| ", line))]


def _rows(table: list[list[str]]) -> Iterator[str]:
    heads, *rows = ([plain_formula(cell.replace("$", "")) for cell in row] for row in table)
    for row in rows:
        limits = [limit for head, cell in zip(heads, row, strict=False) if (limit := _limit(head, cell))]
        yield f"Subtask: {'; '.join(limits)}"


def _limit(head: str, cell: str) -> str:
    """Return the limit in a cell. The name and the sign may each stand in the head or in the cell."""
    head = head.strip("{}")
    least = found[0] if (found := re.match(r"-?\d+\s*[≤<]", head)) else ""
    name = head.removeprefix(least).rstrip("≤<= ")
    if (
        re.match(r"[≤<=]?[\s\d{}.*^+-]+$", cell)
        and re.match(r"[\w∑|,\s{}]{1,12}$", name)
        and not re.search(r"[^\W\d_]{3}|分", name)
    ):
        return (
            f"${least}{name} {'<' if '<' in cell + head.removeprefix(least) else '≤'} {cell.lstrip('≤<=')}$"
        )
    return f"${cell}$" if re.search(r"\w.*[≤<]", cell) else ""
