"""Tells from a Python source whether one interpreter may run it again and again."""

import ast
import warnings

# Modules whose state the host resets between runs, or that have none.
_UNDOABLE_MODULES = {
    "__future__", "array", "bisect", "cmath", "collections", "copy", "dataclasses", "enum", "fractions",
    "functools", "graphlib", "heapq", "io", "itertools", "math", "operator", "os", "queue", "random", "re",
    "string", "sys", "time", "types", "typing",
}  # fmt: skip
_UNDOABLE_IN_OS = {"read", "write", "fstat", "getenv", "path"}  # what templates for fast input use
_LASTING_EFFECTS = {"__import__", "__del__", "exec", "modules", "settrace", "setprofile", "addaudithook"}
_HASHING = {"set", "frozenset", "hash", "__hash__"}
_SET_OPERATORS = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)


def parse_python(text: str) -> ast.Module:
    """Parse a user's source, keeping its warnings, such as for an unknown escape, off our own stderr."""
    warnings.filterwarnings("ignore", category=SyntaxWarning, module="<user's source>")
    return ast.parse(text, "<user's source>")


def is_rewindable_python(text: str) -> bool:
    try:
        nodes = list(ast.walk(parse_python(text)))
    except SyntaxError, ValueError, RecursionError:
        return False  # the user's interpreter may be newer than ours
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
    names = {getattr(node, key, None) for node in nodes for key in ("id", "attr", "name")}
    return (
        modules <= _UNDOABLE_MODULES
        and _taken_from("os", nodes) <= _UNDOABLE_IN_OS
        and not names & _LASTING_EFFECTS
        and not _patches_library(nodes)
    )


def uses_hashes(text: str) -> bool:
    """Say whether a source may see the hash of a string: directly, or in the order of a set."""
    try:
        nodes = list(ast.walk(parse_python(text)))
    except SyntaxError, ValueError, RecursionError:
        return True
    return any(
        isinstance(node, ast.Set | ast.SetComp)
        or getattr(node, "id", getattr(node, "attr", None)) in _HASHING
        or (isinstance(node, ast.BinOp) and isinstance(node.op, _SET_OPERATORS) and _has_view(node))
        for node in nodes
    )


def _has_view(operation: ast.BinOp) -> bool:
    """Say whether an operand is a dictionary's view, on which the operators make sets."""
    calls = [side for side in (operation.left, operation.right) if isinstance(side, ast.Call)]
    return any(getattr(call.func, "attr", None) in ("keys", "items") for call in calls)


def _taken_from(module: str, nodes: list[ast.AST]) -> set[str]:
    """Return the names that a source takes from a module. A star means that it may take any."""
    attributes = {id(node.value): node.attr for node in nodes if isinstance(node, ast.Attribute)}
    taken = set[str]()
    for node in nodes:
        match node:
            case ast.ImportFrom(source, aliases) if source == module:
                taken.update(alias.name for alias in aliases)
            case ast.Name(name) if name == module:
                taken.add(attributes.get(id(node), "*"))
            case ast.alias(name, str()) if name == module:
                taken.add("*")
    return taken


def _patches_library(nodes: list[ast.AST]) -> bool:
    """Say whether a source alters what a module holds, as in `Counter.seen = 1`. No reset undoes that."""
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
