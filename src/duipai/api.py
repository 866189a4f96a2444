"""The functions of `import duipai` that need both a workflow and its report."""

from pathlib import Path
from typing import Unpack

from duipai.search.results import OnEvent, StressResult
from duipai.search.stress import search
from duipai.settings import Options, load_settings


def stress(
    folder: str | Path = ".", *, on_event: OnEvent | None = None, **options: Unpack[Options]
) -> StressResult:
    """Test the solution in a folder on generated inputs until it fails or a bound is reached.

    A failure is saved under `failures/` and returned. A fault of the set-up raises DuipaiError.
    Ctrl-C during the search returns what was found so far, with the ending INTERRUPTED.
    """
    result = search(load_settings(folder, **options), on_event or (lambda _event: None))
    if result.failure:
        from duipai.report.stress import write_log

        write_log(result)
    return result
