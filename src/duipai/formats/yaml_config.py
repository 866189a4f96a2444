"""Reads YAML as text with positions, so that `01` stays a file name and `no` stays a word."""

import difflib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import yaml

from duipai.errors import ConfigError
from duipai.formats.config import Setting, read_config
from duipai.i18n import _

MOST_NESTING = 32
MOST_VALUES = 1_000_000
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = "tag:yaml.org,2002:null"
_MISSPELT = 0.75  # how alike an unknown key and a known one must be


@dataclass(frozen=True)
class Node(Setting):
    """Holds a YAML value: a text, a list or a mapping."""

    node: yaml.Node
    last_wins: bool = False  # among repeated keys, as for judges in Python; the others refuse them

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_quoted(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode) and bool(self.node.style)

    def items(self) -> list[Node]:
        if not self.is_list:
            message = _("{key} must be a list.").format(key=self.key)
            raise self.error(message, _('Put each item on its own line, after "- ".'))
        return [self._inner(item, self.key, item) for item in self.node.value]

    def words(self) -> tuple[str, ...]:
        """Read it as a list of words, or as one text of them."""
        return tuple(item.text for item in self.items()) if self.is_list else tuple(self.text.split())

    def entries(self) -> dict[str, Node]:
        """Read it as a mapping, without the keys that have no value."""
        if not self.is_mapping:
            hint = _('Write "key: value", with an ASCII colon and a space after it.')
            is_whole_file = self.key == self.file
            raise self.error(_("No setting can be read here."), hint) if is_whole_file else self.invalid(hint)
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in self.node.value:
            entry = self._inner(value, _text_of(key), key)
            if entry.key in own and not self.last_wins:
                message = _("{key} is given twice.").format(key=entry.key)
                raise entry.error(message, _("Remove one of the two."))
            if entry.key == "<<":
                for source in entry.items() if entry.is_list else [entry]:
                    merged = source.entries() | merged
            else:
                own[entry.key] = entry
        return {key: entry for key, entry in (merged | own).items() if entry.node.tag != _NULL}

    def fields(self, known: Collection[str], notes: list[str]) -> dict[str, Node]:
        """Read it as a mapping, refuse a misspelt key, and note a repeated or unknown one."""
        entries = self.entries()
        for key, count in Counter(_text_of(key) for key, _value in self.node.value).items():
            if count > 1 and key in entries:
                notes.append(entries[key].placed(_("{key} is repeated; this value counts.").format(key=key)))
        for key, entry in entries.items():
            if key in known:
                continue
            if difflib.get_close_matches(key[:80].lower(), known, n=1, cutoff=_MISSPELT):
                raise entry.unknown_key(known)
            notes.append(entry.placed(_("The key {key} is unknown and has no effect.").format(key=key[:80])))
        return entries

    def at(self, key: str) -> Node:
        """Return the value of a key that the mapping must have."""
        if key not in (entries := self.entries()):
            raise self.error(_("{key} is missing.").format(key=key), _("Add it, and run again."))
        return entries[key]

    def get(self, key: str, default: str = "") -> Node:
        """Return the value of a key, or the default if the mapping lacks it."""
        return self.entries().get(key) or self._inner(yaml.ScalarNode("", default), key, self.node)

    def _inner(self, node: yaml.Node, key: str, place: yaml.Node) -> Node:
        return Node(self.file, place.start_mark.line + 1, key, _text_of(node), node, self.last_wins)


def read_yaml(path: Path, *, last_wins: bool = False) -> Node:
    return parse_yaml(read_config(path), path.name, last_wins=last_wins)


def parse_yaml(text: str, file: str, *, last_wins: bool = False) -> Node:
    try:
        _check_size(text, file)
        root = yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, file) from error
    if root is None or root.tag == _NULL:
        return Node(file, 1, file, "", yaml.MappingNode("", []))
    return Node(file, root.start_mark.line + 1, file, _text_of(root), root, last_wins)


def _check_size(text: str, file: str) -> None:
    """Refuse nesting that overflows the parser's stack, and aliases that stand for billions of values."""
    sizes: dict[str | None, int] = {}
    enclosing: list[tuple[str | None, int]] = []
    count = 0
    for event in yaml.parse(text, _Loader):
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append((event.anchor, count))
            sizes[event.anchor] = MOST_VALUES  # an alias inside its own anchor never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = enclosing.pop()
            sizes[anchor] = count - before
        if len(enclosing) > MOST_NESTING or count > MOST_VALUES:
            message = _("There are more than {values} values or {levels} levels of nesting.")
            raise Setting(file, event.start_mark.line + 1 if event.start_mark else 1, "", "").error(
                message.format(values=MOST_VALUES, levels=MOST_NESTING), _("Check that it is the right file.")
            )


def _syntax_error(error: yaml.YAMLError, text: str, file: str) -> ConfigError:
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else text.encode().count(b"\n", 0, getattr(error, "position", 0)) + 1
    reason = getattr(error, "problem", None) or getattr(error, "reason", "")
    return Setting(file, line, "", "").error(
        _("This is not valid YAML: {reason}.").format(reason=reason),
        _('Indent with spaces, not tabs, and write "key: value" with an ASCII colon and a space.'),
    )


def _text_of(node: yaml.Node) -> str:
    if isinstance(node, yaml.ScalarNode):
        return str(node.value).strip()
    return "{...}" if isinstance(node, yaml.MappingNode) else "[...]"
