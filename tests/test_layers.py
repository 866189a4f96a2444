"""The order of the layers is in pyproject.toml, where import-linter checks it."""

import ast
from pathlib import Path

import duipai

ROOT = Path(duipai.__file__).parent


def test_only_the_command_line_prints_or_exits():
    modules = [path for path in ROOT.rglob("*.py") if not {"inside", "cli"} & {*path.relative_to(ROOT).parts}]
    calls = {
        (module.name, ast.unparse(node.func))
        for module in modules
        for node in ast.walk(ast.parse(module.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
    }
    assert not {call for call in calls if call[1] in ("print", "exit", "sys.exit", "click.echo")}
