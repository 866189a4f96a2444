"""Reads the `.prob` files of the editor extension Competitive Programming Helper."""

import json
import re
from pathlib import Path
from typing import Any

from duipai.comparing.named import CPH
from duipai.errors import ConfigError
from duipai.formats.config import Setting, read_config, unsupported
from duipai.formats.problem import Problem, StoredTest, shared_equally
from duipai.i18n import _
from duipai.model import MIB, Limits


def find_prob(folder: Path, solution: Path) -> Path | None:
    """Find the tests that were saved for a source."""
    # The name ends in a hash of the source's full path, which goes stale when the folder moves.
    pattern = re.compile(rf"\.{re.escape(solution.name)}_[0-9a-f]+\.prob", re.IGNORECASE)
    saved = folder if folder.name == ".cph" else folder / ".cph"
    matches = [path for path in saved.glob(".*.prob") if pattern.fullmatch(path.name)]
    return max(matches, key=lambda path: path.stat().st_mtime, default=None)


def read_cph(path: Path) -> Problem:
    try:
        return _problem(json.loads(read_config(path)), path)
    except json.JSONDecodeError as error:
        message = _("This is not valid JSON: {reason}.").format(reason=error.msg)
        raise Setting(path.name, error.lineno, "", "").error(message, _save_again()) from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        message = _("{file} does not hold tests as CPH saves them.").format(file=path.name)
        raise ConfigError(message, _save_again()) from error


def _problem(saved: dict[str, Any], path: Path) -> Problem:
    if saved.get("interactive"):
        raise unsupported(_("an interactive CPH problem, which has no interactor"))
    milliseconds, mebibytes = (
        Setting(path.name, 1, key, str(saved.get(key) or default)).positive()
        for key, default in (
            ("timeLimit", Limits().cpu_seconds * 1000),
            ("memoryLimit", Limits().memory_bytes / MIB),
        )
    )
    limits = Limits(milliseconds / 1000, int(mebibytes * MIB))
    tests = [
        StoredTest(str(number), test["input"].encode(), test["output"].encode(), limits)
        for number, test in enumerate(saved["tests"], 1)
    ]
    notes = []
    if saved.get("customCheckerPath"):
        notes.append(_("CPH's custom checker is not run; give a checker with --checker."))
    return Problem("CPH", path.parent, shared_equally(tests), comparison=CPH, notes=tuple(notes))


def _save_again() -> str:
    return _("Open the source with CPH and save its tests again.")
