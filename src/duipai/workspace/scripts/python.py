"""The commands that a Python program gives to `os.system` or `subprocess`."""

import ast
import re
import shlex
import warnings

from duipai.toolchains.scripts import parse_python
from duipai.workspace.scripts.facts import UNKNOWN, ScriptFacts, arithmetic, formatted
from duipai.workspace.scripts.shell import read_line

_RUNNERS = {"system", "popen", "Popen", "run", "call", "check_call", "check_output", "getoutput"}
# These hand on their first argument, as far as a command is concerned.
_WRAPPERS = {"str", "open", "Path", "abspath", "split", "bytes", "int", "list"}


def read_python(script: ScriptFacts) -> None:
    with warnings.catch_warnings(action="ignore"):  # of backslashes in Windows paths
        try:
            # In Python 2 only `print` is likely to be out of date.
            tree = parse_python(re.sub(r"(?m)\bprint [^(=].*$", "pass", script.text))
        except SyntaxError, ValueError, MemoryError:
            return
    _Python(script).value(tree)


class _Python:
    """Follows every statement once. Values are text: a list is a command line, and a file its name."""

    def __init__(self, script: ScriptFacts) -> None:
        self._script = script
        self._functions: dict[str, ast.FunctionDef] = {}
        self._returned = UNKNOWN

    def value(self, node: ast.AST | None) -> str:
        self._script.step()
        match node:
            case None:
                return UNKNOWN
            case ast.Constant(value=constant):
                return str(constant)
            case ast.Name(id=name):
                return self._script.value_of(name)
            case ast.JoinedStr(values=parts):
                return "".join(map(self.value, parts))
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return "".join(f" {self._argument(item)} " for item in items)
            case ast.Attribute(attr="executable"):
                return "python"
            case ast.FormattedValue(value=inner) | ast.Attribute(value=inner) | ast.Starred(value=inner):
                return self.value(inner)
            case ast.Subscript(value=inner) | ast.IfExp(orelse=inner):
                return self.value(inner)
            case ast.BinOp():
                return self._operation(node)
            case ast.Call():
                return self._call(node)
            case ast.Compare(left=left, comparators=others):
                self._script.run(["test", *map(self.value, (left, *others))])
            case ast.FunctionDef(name=name):
                self._functions[name] = node
            case ast.Return(value=result):
                value = self.value(result)
                self._returned = value if self._returned == UNKNOWN else self._returned
            case (
                ast.Assign([target, *_], result)
                | ast.AnnAssign(target, _, result)
                | ast.withitem(result, target)
            ):
                self._assign(target, self.value(result))
            case _:
                if isinstance(node, ast.For):
                    self._assign(node.target, UNKNOWN)
                for child in ast.iter_child_nodes(node):
                    self.value(child)
        return UNKNOWN

    def _argument(self, node: ast.expr) -> str:
        value = self.value(node)
        return value if isinstance(node, ast.Starred) else shlex.quote(value)

    def _assign(self, target: ast.expr | None, value: str) -> None:
        for name in ast.walk(target) if target else ():
            if isinstance(name, ast.Name):
                self._script.assign(name.id, value)

    def _operation(self, node: ast.BinOp) -> str:
        left = self.value(node.left)
        if isinstance(node.op, ast.Mod) and "%" in left:
            values = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
            return formatted(left, list(map(self.value, values)))
        right = self.value(node.right)
        is_arithmetic = re.fullmatch(rf"[\d{UNKNOWN}]*", left + right)
        if is_arithmetic or not isinstance(node.op, ast.Add | ast.Div):
            return UNKNOWN
        return left + right if isinstance(node.op, ast.Add) else f"{left}/{right}"

    def _call(self, node: ast.Call) -> str:
        is_method = isinstance(node.func, ast.Attribute)
        name = getattr(node.func, "attr" if is_method else "id", "")
        owner = self.value(node.func) if is_method else UNKNOWN
        values = list(map(self.value, node.args))
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        if name in self._functions and not is_method:
            return self._follow(name, values, keywords)
        if name in _RUNNERS and (line := next(iter(values), keywords.get("args"))):
            return self._run(line, keywords)
        if name == "format":
            rest = iter(values)
            named = keywords | {str(place): value for place, value in enumerate(values)}
            return re.sub(r"\{(\w*)[^{}]*\}", lambda found: named.get(found[1]) or next(rest, UNKNOWN), owner)
        if name == "randint" and values:
            return arithmetic(f"1 + random % {values[-1]}")
        if name == "cmp":
            self._script.run([name, *values])
        if name == "join" and owner == UNKNOWN:
            return "/".join(values)
        return values[0] if name in _WRAPPERS and values and owner == UNKNOWN else owner

    def _follow(self, name: str, values: list[str], keywords: dict[str, str]) -> str:
        function = self._functions.pop(name)  # so that recursion ends
        outer = dict(self._script.variables), self._returned
        names = [parameter.arg for parameter in function.args.args]
        defaults = zip(reversed(names), map(self.value, reversed(function.args.defaults)), strict=False)
        given = dict.fromkeys(names, UNKNOWN) | dict(defaults) | dict(zip(names, values, strict=False))
        self._script.variables |= given | keywords
        self._returned = UNKNOWN
        for statement in function.body:
            self.value(statement)
        result = self._returned
        self._script.variables, self._returned = outer
        self._functions[name] = function
        return result

    def _run(self, line: str, keywords: dict[str, str]) -> str:
        known = {key: value for key, value in keywords.items() if value not in (UNKNOWN, "None")}
        output = read_line(self._script, line)
        if command := self._script.writer_of(output):
            command.stdin = known.get("stdin", command.stdin)
            command.stdout = output = known.get("stdout", output)
            if keywords.get("input", "None") != "None":
                # The text has to be there before the command that reads it.
                place = self._script.commands.index(command)
                command.stdin = self._script.run(["echo", keywords["input"]])
                self._script.commands.insert(place, self._script.commands.pop())
        return output
