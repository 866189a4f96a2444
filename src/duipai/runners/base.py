"""The one protocol behind which every way of running a program stands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Self

from duipai.model import Request, Run


class Runner(Protocol):
    """Runs one program, for one thread."""

    @property
    def folder(self) -> Path:
        """The program's working folder. What a run writes there stays until the next run."""

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        """A run for each request, in order; with `until_failure`, none after the first that is not clean."""

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
