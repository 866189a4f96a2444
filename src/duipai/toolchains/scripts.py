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
    except SyntaxError, ValueError, RecursionError:
        return False  # the user's interpreter may be newer than ours
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    names = {getattr(node, key, None) for node in nodes for key in ("id", "attr", "name")}
    return modules <= _UNDOABLE_MODULES and not names & _LASTING_EFFECTS and not _patches_library(nodes)


def _patches_library(nodes: list[ast.AST]) -> bool:
    """Whether it changes something from a module, as `Counter.seen = 1` does. No reset undoes that."""
    modules, members = set[str](), set[str]()

    def is_member(node: ast.expr) -> bool:
        if isinstance(node, ast.Attribute):
            return isinstance(node.value, ast.Name) and node.value.id in modules
        return isinstance(node, ast.Name) and node.id in members

    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            bound = modules if isinstance(node, ast.Import) else members
            bound.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.Assign) and is_member(node.value):
            members.update(target.id for target in node.targets if isinstance(target, ast.Name))
    return any(
        isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and is_member(node.value)
        for node in nodes
    )
