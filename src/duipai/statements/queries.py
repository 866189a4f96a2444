"""Find the forms of the queries in a format that is told in words."""

from dataclasses import replace

from duipai.statements.items import Items
from duipai.statements.layout import INDEXES, LineForms, Value, ValueRow
from duipai.statements.phrases import Match, find
from duipai.statements.sections import Sections
from duipai.statements.template import query_forms
from duipai.statements.terms import Name, spelling


class Queries:
    """Collects the kinds of query that one reading of the input section meets."""

    def __init__(self, sections: Sections, items: Items) -> None:
        self._sections, self._items = sections, items
        self.rows: dict[str, ValueRow] = {}  # by their codes

    def open(self, match: Match) -> list[str]:
        """Return the codes in "if t = 1 or t = 2", for the values that may follow in these kinds of query."""
        codes = [code for code in _codes_in(match) if code not in self.rows]
        self.rows |= {code: _row(code, []) for code in codes}
        return codes

    def fill(self, codes: list[str], values: list[Value]) -> None:
        self.rows[codes[0]].values += values
        for code in codes[1:]:
            self.rows[code].values += (replace(value, seen=[]) for value in values)

    def readings(self) -> list[LineForms]:
        """Return the forms that the input section or the story shows or tells, the likeliest first."""
        lines, rows = self._sections.lines, list(self.rows.values())
        told = LineForms(rows) if len(rows) > 1 and any(row.values[1:] for row in rows) else None
        ways = [query_forms(lines["input"]), told, query_forms(lines["story"])]
        return list(filter(None, [*ways, self._by_names("input"), self._by_names("story")]))

    def _by_names(self, part: str) -> LineForms | None:
        """Read "operation 1: add y to item x" as a line with the names in the order of their mention."""
        own = [value for row in self.rows.values() for value in row.values]
        taken = {
            *INDEXES,
            *(value.symbol for value in self._items.values if value.sentence and value not in own),
        }
        rows: dict[str, ValueRow] = {}
        for sentence in self._sections.sentences[part]:
            for code in (code for match in find("forms", sentence) for code in _codes_in(match)):
                names = (name for token in sentence.tokens if not token.compares for name in token.names)
                fresh = (name for name in dict.fromkeys(names) if not name.index and name not in taken)
                rows.setdefault(code, _row(code, [Value(name, sentence=sentence) for name in fresh]))
        return LineForms(list(rows.values())) if len(rows) > 1 else None


def _row(code: str, values: list[Value]) -> ValueRow:
    return ValueRow([Value(Name("op"), code=code), *values])


def _codes_in(match: Match) -> list[str]:
    tokens = (token for slot in ("code", "other") for token in match.slots.get(slot, ()))
    codes = (spelling(token.terms[0]) if token.chains else token.text for token in tokens)
    return [code for code in codes if code.isalnum() and code.isascii()]
