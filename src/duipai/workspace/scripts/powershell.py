"""The commands of a PowerShell script."""

import re
from functools import cache

import tree_sitter_powershell
from tree_sitter import Language, Node, Parser

from duipai.workspace.scripts.facts import UNKNOWN, ScriptFacts, is_pipe
from duipai.workspace.scripts.shell import read_line, text_of

_VARIABLE = r"\$(?:\{(\w+)\}|\(\$(\w+)\)|(?:script:|global:)?(\w+))"
_READERS = {"get-content", "gc", "cat", "type"}
_WRITERS = {"out-file", "set-content", "sc", "tee-object", "tee"}
_COMPARERS = {"compare-object", "compare", "diff"}
_PASSERS = {"out-string", "foreach-object", "%", "where-object", "?"}
_SETTINGS = {"-encoding", "-erroraction", "-width"}  # whose values are no files


def read_powershell(script: ScriptFacts) -> None:
    # The grammar knows only Windows' own slash at the start of a command.
    text = re.sub(r"(?<=\.)/", r"\\", script.text)
    _PowerShell(script).value(_parser().parse(text.encode(errors="replace")).root_node)


class _PowerShell:
    """Follows every statement once. A value is a text, or the name of the pipe that holds an output."""

    def __init__(self, script: ScriptFacts) -> None:
        self._script = script
        self._functions: dict[str, Node] = {}

    def value(self, node: Node, stdin: str | None = None) -> str:
        self._script.step()
        children = node.named_children
        match node.type:
            case "command":
                return self._command(node, stdin)
            case "pipeline_chain":
                for child in children:
                    is_text = stdin is not None and not is_pipe(stdin)
                    stdin = self.value(child, self._script.run(["echo", stdin or ""]) if is_text else stdin)
                return stdin or ""
            case "function_statement":
                self._functions[text_of(children[0]).lower()] = node
            case "assignment_expression" | "script_parameter" if name := re.search(_VARIABLE, text_of(node)):
                self._script.assign(_name_in(name), self.value(children[-1]))
            case "comparison_expression" if len(children) > 1:
                left, right = self.value(children[0]), self.value(children[-1])
                self._script.run(["test", left, right])
                return left  # which `-replace` and `-join` hand on
            case "expandable_string_literal" | "generic_token" | "variable" | "braced_variable":
                return self._expanded(text_of(node))
            case "verbatim_string_characters" | "integer_literal" | "command_parameter" | "command_name":
                return text_of(node).strip("'")
            case _:
                values = [value for value in map(self.value, children) if value != UNKNOWN]
                if "statement_list" in node.type or len(values) == 1:
                    return values[-1] if values else UNKNOWN
                return next(filter(is_pipe, values), UNKNOWN)
        return UNKNOWN

    def _expanded(self, text: str) -> str:
        text = re.sub(r"(?i)\$PSScriptRoot", ".", text.strip('"'))
        return re.sub(_VARIABLE, lambda found: self._script.value_of(_name_in(found)), text)

    def _command(self, node: Node, stdin: str | None) -> str:
        *starts, name = (it for it in node.named_children if it.type != "command_elements")
        elements = node.child_by_field_name("command_elements")
        first = self._expanded(text_of(name).strip("'")) if starts or name.type == "command_name" else UNKNOWN
        words, stdout = [], None
        for part in elements.named_children if elements else ():
            if part.type == "redirection" and re.match(r"[1*]?>(?!&)", text_of(part)):
                stdout = _with_slashes(self.value(part.named_children[-1]))
            elif part.type not in ("redirection", "command_argument_sep"):
                words.append(_with_slashes(self.value(part)))
        tool = first.lower().removesuffix(".exe")
        if tool in self._functions:
            return self._script.run(["cat", self._follow(tool, words)], None, stdout)
        return self._run(tool, _with_slashes(first), words, stdin, stdout)

    def _run(self, tool: str, first: str, words: list[str], stdin: str | None, stdout: str | None) -> str:
        """Add a command, as a shell would spell it."""
        pairs = list(zip(["", *map(str.lower, words)], words, strict=False))
        named = dict(pairs)
        plain = [word for before, word in pairs if not (word.startswith("-") or before in _SETTINGS)]
        if tool == "cmd":
            return read_line(self._script, " ".join(words[1:]))
        if tool == "start-process" and plain:
            command = [named.get("-filepath", plain[0]), *named.get("-argumentlist", "").split()]
            return self._script.run(
                command, *map(named.get, ("-redirectstandardinput", "-redirectstandardoutput"))
            )
        if tool in _WRITERS and plain:
            return self._script.run(["tee", plain[0]], named.get("-value", stdin), stdout)
        if tool in _READERS | _PASSERS:
            return self._script.run(["cat", *plain[: tool in _READERS]], stdin, stdout)
        return self._script.run(["diff", *plain] if tool in _COMPARERS else [first, *words], stdin, stdout)

    def _follow(self, name: str, words: list[str]) -> str:
        function = self._functions.pop(name)  # so that recursion ends
        head = text_of(function).partition(")")[0]
        for found, word in zip(
            re.finditer(_VARIABLE, head), (it for it in words if it[:1] != "-"), strict=False
        ):
            self._script.assign(_name_in(found), word)
        output = self.value(function.named_children[-1])
        self._functions[name] = function
        return output


def _name_in(variable: re.Match[str]) -> str:
    return "".join(variable.groups("")).lower()


def _with_slashes(word: str) -> str:
    return word.replace("\\", "/")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_powershell.language()))
