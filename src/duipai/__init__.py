"""Find the input on which a competitive programming solution is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duipai.api import contest as contest
    from duipai.api import shrink as shrink
    from duipai.api import stress as stress
    from duipai.api import verify as verify
    from duipai.api import watch as watch
    from duipai.authoring.export import export as export
    from duipai.authoring.make import make as make
    from duipai.errors import DuipaiError as DuipaiError
    from duipai.grading.judge import judge as judge
    from duipai.grading.run import run as run
    from duipai.grading.validate import validate as validate
    from duipai.model import Verdict as Verdict
    from duipai.search.describe import shape as shape
    from duipai.search.scale import scale as scale
    from duipai.start.cache import cache as cache
    from duipai.start.doctor import doctor as doctor
    from duipai.start.init import init as init
    from duipai.start.listen import listen as listen

# Each is imported on first use, so that a command starts without the others' libraries.
_HOMES = {
    "DuipaiError": "errors",
    "Verdict": "model",
    "cache": "start.cache",
    "contest": "api",
    "doctor": "start.doctor",
    "export": "authoring.export",
    "init": "start.init",
    "judge": "grading.judge",
    "listen": "start.listen",
    "make": "authoring.make",
    "run": "grading.run",
    "scale": "search.scale",
    "shape": "search.describe",
    "shrink": "api",
    "stress": "api",
    "validate": "grading.validate",
    "verify": "api",
    "watch": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'duipai' has no attribute {name!r}")
    return getattr(import_module(f"duipai.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
