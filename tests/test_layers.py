import ast
import re
from pathlib import Path

import pytest

import duipai

ROOT = Path(duipai.__file__).parent
# A module imports only from its own layer and those after it.
TABLE = (Path(__file__).parent.parent / "docs/architecture.md").read_text(encoding="utf-8")
FIRST_COLUMN = " ".join(re.findall(r"(?m)^\| (`.*?) \|", TABLE))
LAYERS = re.findall(r"`(\w+)(?:/|\.py)`", FIRST_COLUMN)
MODULES = sorted(path.relative_to(ROOT) for path in ROOT.rglob("*.py") if "inside" not in path.parts)


def nodes_of(module):
    return ast.walk(ast.parse((ROOT / module).read_text(encoding="utf-8")))


def layer_of(module):
    return module.parts[0].removesuffix(".py")


@pytest.mark.parametrize("module", MODULES, ids=Path.as_posix)
def test_imports_point_down(module):
    imports = [node for node in nodes_of(module) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = [
        f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for node in imports for alias in node.names
    ]
    used = {name.split(".")[1] for name in names if name.startswith("duipai.")}
    assert used <= set(LAYERS[LAYERS.index(layer_of(module)) :])


def test_the_table_names_every_layer_once():
    assert sorted(LAYERS) == sorted({layer_of(module) for module in MODULES})


def test_only_the_command_line_prints_or_exits():
    calls = {
        (module.as_posix(), ast.unparse(node.func))
        for module in MODULES
        for node in nodes_of(module)
        if isinstance(node, ast.Call) and layer_of(module) != "cli"
    }
    assert not {call for call in calls if call[1] in ("print", "exit", "sys.exit", "click.echo")}
