"""Find the input on which a competitive programming solution is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duipai.api import shrink as shrink
    from duipai.api import stress as stress
    from duipai.errors import DuipaiError as DuipaiError
    from duipai.model import Verdict as Verdict
    from duipai.search.describing import shape as shape
    from duipai.search.scale import scale as scale

# Each is imported on first use, so that a command starts without the others' libraries.
_HOMES = {
    "DuipaiError": "errors",
    "Verdict": "model",
    "scale": "search.scale",
    "shape": "search.describing",
    "shrink": "api",
    "stress": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'duipai' has no attribute {name!r}")
    return getattr(import_module(f"duipai.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
