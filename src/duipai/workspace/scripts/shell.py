"""The commands of a shell script, of a Windows batch file, or of one line given to `system()`."""

import re
from functools import cache
from typing import TYPE_CHECKING

from duipai.workspace.scripts.facts import UNKNOWN, ScriptFacts, arithmetic

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_BATCH_PREFIX = re.compile(
    r"""(?ix) [\s@()]+ | else\b | for\s.*?\sdo\b
    | if\s+(?:not\s+)?(?: errorlevel[\s=]*\d+ | exist\s+\S+
                       | \S+?\s*(?:==|\s(?:equ|neq|[lg]eq|lss|gtr)\s)\s*\S+ )"""
)


def read_shell(script: ScriptFacts) -> None:
    _Shell(script).run(_parse(script.text))


def read_line(script: ScriptFacts, line: str) -> str:
    """Add a command line of either system, and return the name of its output."""
    # Windows lets a redirection touch a name: `sol2<in` has no file descriptor in it.
    line = re.sub(r"(?<=\w\w)(?=[<>])", " ", line.replace("\\", "/"))
    return _Shell(script).run(_parse(line))


def read_batch(script: ScriptFacts) -> None:
    def value(found: re.Match[str]) -> str:
        return "" if found[0].lower() == "%~dp0" else script.value_of((found[1] or "").lower())

    for written in script.text.splitlines():
        line = re.sub(r"%~dp0|%%~?[A-Za-z]|[%!]([A-Za-z_]\w*)[%!]|(?<!%)%~?\w*\d", value, written)
        while prefix := _BATCH_PREFIX.match(line):
            line = line[prefix.end() :]
        if setting := re.match(r'(?i)set\s+(/[ap]\s+)?"?(\w+)\s*\+?=([^"]*)', line):
            is_sum = (setting[1] or "").lower().startswith("/a")
            text = arithmetic(setting[3].replace("%%", "%")) if is_sum else setting[3].strip()
            script.assign(setting[2].lower(), UNKNOWN if setting[1] and not is_sum else text)
        elif not re.match(r"(?i):|rem\b|$", line):
            read_line(script, line.rstrip("() \t"))


class _Shell:
    """Follows every branch and loop of a syntax tree once."""

    def __init__(self, script: ScriptFacts) -> None:
        self._script = script
        self._functions: dict[str, Node] = {}

    def run(self, node: Node, stdin: str | None = None) -> str:
        """Follow a statement, and return the name of its output."""
        self._script.step()
        children, output = node.named_children, UNKNOWN
        match node.type:
            case "command":
                return self._command(node, stdin, [])
            case "redirected_statement":
                return self._redirected(children[0], stdin, children[1:])
            case "pipeline":
                for child in children:
                    stdin = output = self.run(child, stdin)
            case "function_definition":
                self._functions[text_of(children[0])] = children[-1]
            case "variable_assignment":
                self._script.assign(text_of(children[0]), " ".join(map(self._word, children[1:])))
            case "test_command":
                operands = [self._word(leaf) for leaf in _operands(node)]
                self._script.run(["test", *operands])
            case "for_statement":
                self._script.assign(text_of(children[0]), UNKNOWN)
                self.run(children[-1])
            case _:
                for child in children:
                    output = self.run(child, stdin)
        return output

    def _redirected(self, body: Node, stdin: str | None, redirections: list[Node]) -> str:
        """Follow a redirected statement. In `a && b > f` the grammar puts `> f` on the whole, not on `b`."""
        if body.type == "command":
            return self._command(body, stdin, redirections)
        if body.type == "redirected_statement":
            inner, *own = body.named_children
            return self._redirected(inner, stdin, [*redirections, *own])
        if body.type in ("subshell", "compound_statement") and len(body.named_children) == 1:
            return self._redirected(body.named_children[0], stdin, redirections)
        if body.type not in ("list", "pipeline", "negated_command"):
            return self.run(body, stdin)
        *earlier, last = body.named_children
        for child in earlier:
            output = self.run(child, stdin)
            stdin = output if body.type == "pipeline" else None
        return self._redirected(last, stdin, redirections)

    def _command(self, node: Node, stdin: str | None, redirections: list[Node]) -> str:
        words, stdout = [], None
        for part in (*node.named_children, *redirections):
            targets = part.children_by_field_name("destination")
            if part.type == "herestring_redirect":
                stdin = self._script.run(["echo", self._word(part.named_children[-1])])
            elif targets:
                target, *rest = map(self._word, targets)
                words += rest
                if re.match(r"0?<", text_of(part)):
                    stdin = target
                elif re.match(r"[1&]?>(?!&)", text_of(part)):
                    stdout = target
            elif part.type == "subshell":  # as in `time (./sol)`
                return self.run(part, stdin)
            elif part.type not in ("variable_assignment", "heredoc_redirect", "file_redirect"):
                word = self._word(part)
                words += [word] if re.search("[\"']", text_of(part)) else word.split()
        if words and (body := self._functions.pop(words[0], None)):
            for number, word in enumerate(words[1:], 1):
                self._script.assign(str(number), word)
            output = self.run(body, stdin)
            self._functions[words[0]] = body
            return self._script.run(["cat", output], None, stdout)
        return self._script.run(words, stdin, stdout) if words else UNKNOWN

    def _word(self, node: Node) -> str:
        children = node.named_children
        match node.type:
            case "word" | "number" | "string_content":
                return re.sub(r"\\(?=\W)", "", text_of(node))
            case "raw_string":
                return text_of(node)[1:-1]
            case "string" | "concatenation" | "command_name":
                return _with_gaps(node, list(map(self._word, children)))
            case "simple_expansion" | "expansion" if children:
                return self._expanded(node)
            case "arithmetic_expansion":
                return arithmetic(text_of(node)[3:-2])
            case "command_substitution" | "process_substitution":
                return self.run(node)
        return UNKNOWN

    def _expanded(self, node: Node) -> str:
        name, *rest = node.named_children
        value = self._script.value_of(text_of(name))
        operators = [text_of(operator) for operator in node.children_by_field_name("operator")]
        if operators in ([":-"], ["-"], [":="]):
            return "".join(map(self._word, rest)) if value == UNKNOWN else value
        if operators in (["%"], ["%%"]):  # nearly always the removal of a suffix
            return re.sub(r"\.\w+$", "", value)
        return UNKNOWN if operators else value


def _with_gaps(node: Node, parts: list[str]) -> str:
    """Join the parts of a string, with the spaces between two expansions, which belong to neither."""
    ends = [node.start_byte + 1, *(child.end_byte for child in node.named_children)]
    return "".join(
        " " * (child.start_byte > end or ("expansion" in child.type and text_of(child).startswith(" ")))
        + part
        for child, end, part in zip(node.named_children, ends, parts, strict=False)
    )


def _operands(node: Node) -> list[Node]:
    if node.type == "test_command" or node.type.endswith("_expression"):
        return [leaf for child in node.named_children for leaf in _operands(child)]
    return [node]


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _parse(text: str) -> Node:
    return _parser().parse(text.encode(errors="replace")).root_node


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))
