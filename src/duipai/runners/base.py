"""Every way of running a program offers this one protocol."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, Self

from duipai.model import Request, Run


class Runner(Protocol):
    """Runs one program on requests. It is not thread-safe."""

    @property
    def folder(self) -> Path:
        """The program's working folder. What a run writes there stays until the next run."""

    def run(self, requests: Sequence[Request], *, until_failure: bool = False) -> list[Run]:
        """Return a run for each request in order, or with `until_failure` up to the first unclean one."""

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()
