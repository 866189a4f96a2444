"""What a Python source imports, which decides whether one interpreter may run it again and again."""

import ast

# Modules whose state the host resets between runs, or that have none.
_UNDOABLE_MODULES = {
    "__future__", "array", "bisect", "collections", "copy", "dataclasses", "enum", "fractions", "functools",
    "heapq", "io", "itertools", "math", "operator", "random", "re", "string", "sys", "time", "typing",
}  # fmt: skip
_LASTING_EFFECTS = {"__import__", "__del__", "exec", "modules", "settrace", "setprofile", "addaudithook"}


def is_rewindable_python(text: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return False  # the user's interpreter may be newer than ours
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    names = {getattr(node, key, None) for node in nodes for key in ("id", "attr", "name")}
    return modules <= _UNDOABLE_MODULES and not names & _LASTING_EFFECTS
