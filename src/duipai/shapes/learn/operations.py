"""Read a table as operations, each with a form of its own."""

from collections import defaultdict
from collections.abc import Iterator

from duipai.shapes.learn.lines import Guesses, TokenRow, explain_lines
from duipai.shapes.model import Field, Line, OneOf, Pick


def explain_operations(rows: list[TokenRow], prefix: str, guesses: Guesses) -> Iterator[tuple[OneOf, float]]:
    """Rows whose first token says what the rest of them is."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.tokens[0]].append(TokenRow(row.tokens[1:], row.scope))
        if len(groups) > 10:
            return
    numeric = all(map(str.isdigit, groups))
    if len(groups) < 2 or len(rows) < 2 * len(groups) - 1 or not _looks_like_codes(groups, numeric):
        return
    lines = []
    for position, code in enumerate(
        sorted(groups, key=lambda code: (len(code), code) if numeric else (0, code))
    ):
        explained = min(
            explain_lines(groups[code], f"{prefix}_{position}", guesses), key=lambda e: e[1], default=None
        )
        if not explained or explained[1] > 3:
            return
        lines.append(Line((_code(prefix, code, numeric), *explained[0].fields)))
    alike = len({len(row.tokens) for row in rows}) == 1
    yield OneOf(tuple(lines)), 0.9 if alike else 2.4


def _code(prefix: str, code: str, numeric: bool) -> Field:
    return Field(f"{prefix}_op", Pick((int(code),)) if numeric else Pick((code,)))


def _looks_like_codes(groups: dict[str, list[TokenRow]], numeric: bool) -> bool:
    rest = [row.tokens for rows in groups.values() for row in rows]
    if not numeric:
        widths = {len(tokens) for tokens in rest}
        return (
            not any(code.lstrip("-").isdigit() for code in groups)
            and widths != {0}
            and len(rest) >= 2 * len(groups)
        )
    top = max(map(int, groups))
    if len({len(tokens) for tokens in rest}) > 1:
        return top <= 20
    # Small numbers in the first column of even rows are codes only if the other columns are unlike them.
    others = [token for tokens in rest for token in tokens[:1]]
    return top <= 4 and len(rest) > 8 and any(not token.isdigit() or int(token) > top for token in others)
