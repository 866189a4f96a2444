"""Keeps a slow reference's answers, so that an edit to the solution does not pay for them again."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from duipai.data import digest_of, size_of
from duipai.model import Request, Run
from duipai.runners.base import Runner
from duipai.toolchains.cache import place_for

_LEAST_SECONDS = 0.05
_SECONDS_PER_BYTE = 1e-6  # a long answer has to have cost more to be worth its space
_MOST_ANSWERS = 20_000


class AnswerCache:
    """Keeps the answers of one version of a reference, by input. Each file starts with a hash of the rest."""

    def __init__(self, key: str) -> None:
        self._folder = place_for("answers", key)
        self._known = set(os.listdir(self._folder)) if self._folder.is_dir() else set()

    def run(self, runner: Runner, requests: Sequence[Request]) -> list[Run]:
        """Return what the runner would give until its first failure."""
        recalled = [self._recall(request) for request in requests] if self._known else []
        unknown = [r for r, run in zip(requests, recalled, strict=True) if not run] if recalled else requests
        computed = runner.run(unknown, until_failure=True)
        for request, run in zip(unknown, computed, strict=False):
            if run.cpu_seconds > _LEAST_SECONDS:
                self._remember(request, run)
        if not recalled:
            return computed
        rest = iter(computed)
        runs: list[Run] = []
        for known in recalled:
            runs.append(known or next(rest))
            if not runs[-1].clean:
                break
        return runs

    def _recall(self, request: Request) -> Run | None:
        if (name := _name_for(request)) in self._known:
            with suppress(OSError):
                seal, _, output = (self._folder / name).read_bytes().partition(b"\n")
                if seal == _seal_of(output):  # a power cut can leave any part of a file
                    return Run(output)
        return None

    def _remember(self, request: Request, run: Run) -> None:
        worthwhile = (
            run.cpu_seconds > _SECONDS_PER_BYTE * size_of(run.output) and len(self._known) < _MOST_ANSWERS
        )
        if worthwhile and run.clean and isinstance(run.output, bytes):
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                    draft.write(_seal_of(run.output) + b"\n" + run.output)
                os.replace(draft.name, self._folder / _name_for(request))
                self._known.add(_name_for(request))


def _seal_of(output: bytes) -> bytes:
    return b"%016x" % digest_of(output)


def _name_for(request: Request) -> str:
    return f"{digest_of(request.input):016x}-{size_of(request.input)}"
