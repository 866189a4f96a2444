"""A pool on a Dask cluster. A worker that joins late is sent the job, and a dead one's unit is done again."""

import logging
import os
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from duipai.errors import ConfigError, DuipaiError
from duipai.i18n import _, chosen_language
from duipai.processes.supervise import raise_if_stopped
from duipai.workers import site
from duipai.workers.pack import pack, place_of, unpack
from duipai.workers.pool import UNITS_PER_WORKER, Job, Pool, ThreadedPool

_CONNECTING_SECONDS = 5
_DESERTED_SECONDS = 60
_PARCEL_BYTES = 8 << 20


class _WorkerDied(Exception):
    """A worker died while it was sent the job. Others will take its units."""


@contextmanager
def dask_pool(address: str, job: Job, files: Collection[Path]) -> Iterator[Pool]:
    """Yield a pool of the cluster's workers, which get copies of these files and (empty) folders."""
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError(_("--cluster needs Dask."), _("Install it: pip install distributed")) from None
    # It logs a lost connection with a traceback. We report that ourselves.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ConfigError(
            _("No Dask scheduler answers at {address}.").format(address=address),
            _("Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."),
            str(error),
        ) from None
    with client, closing(_DaskPool(client, job, files)) as pool:
        yield pool


class _DaskPool(ThreadedPool):
    unit_seconds = 0.5

    def __init__(self, client: Any, job: Job, files: Collection[Path]) -> None:
        self._client, self._files, self._job = client, files, pack(job, files)
        self._key = os.urandom(16).hex()
        self._round = 0  # how often the units were called off
        self._executor = client.get_executor(pure=False)
        self._sending: defaultdict[str, Lock] = defaultdict(Lock)
        self.slots = UNITS_PER_WORKER * sum(client.nthreads().values())
        if not self.slots:
            raise self._deserted()
        super().__init__(self.slots)
        for worker, theirs in client.run(version, "duipai", on_error="return").items():
            if theirs != version("duipai"):
                raise ConfigError(
                    _("The worker {worker} does not have this version of duipai.").format(worker=worker),
                    _("Install duipai {version} there.").format(version=version("duipai")),
                )

    def close(self) -> None:
        super().close()
        self._on_all(site.end)

    def _work(self, unit: object) -> Any:
        packed, current = pack(unit), self._round
        while True:
            raise_if_stopped(self._stop)
            worker, result = self._outcome(packed, current)
            if result is not None:
                return unpack(result)
            with self._sending[worker], suppress(_WorkerDied):
                self._send_job(worker)

    def _stop_workers(self) -> None:
        self._round += 1
        self._on_all(site.call_off, self._round)

    def _on_all(self, function: object, *arguments: object) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(function, self._key, *arguments, on_error="ignore")

    def _outcome(self, unit: bytes, current: int) -> tuple[str, bytes | None]:
        from distributed import KilledWorker

        try:
            future = self._executor.submit(site.work, self._key, unit, current)
            due = time.monotonic() + _DESERTED_SECONDS
            while not wait([future], 0.1).done:
                raise_if_stopped(self._stop)
                if time.monotonic() > due:
                    if not self._client.nthreads():
                        raise self._deserted()
                    due += _DESERTED_SECONDS
            outcome: tuple[str, bytes | None] = future.result()
        except KilledWorker:
            message = _("Several workers died on the same unit of work.")
            raise DuipaiError(message, _("See their logs: they may have run out of memory.")) from None
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                message = _("The connection to the scheduler is lost.")
                raise DuipaiError(message, _("Start the scheduler, and run again.")) from None
            raise
        return outcome

    def _send_job(self, worker: str) -> None:
        if self._call(worker, site.begin, chosen_language()):
            for parcel in _parcels(self._files):
                raise_if_stopped(self._stop)
                self._call(worker, site.store, parcel, None)
            self._call(worker, site.store, [], self._job)

    def _call(self, worker: str, function: object, *arguments: object) -> Any:
        try:
            return self._client.run(function, self._key, *arguments, workers=[worker])[worker]
        except OSError:
            if worker in self._client.nthreads():
                raise
            raise _WorkerDied from None

    @staticmethod
    def _deserted() -> DuipaiError:
        return DuipaiError(_("The cluster has no workers."), _("Start some with `dask worker ADDRESS`."))


def _parcels(files: Collection[Path]) -> Iterator[list[site.Piece]]:
    """Yield the files in batches of a bounded size."""
    parcel: list[site.Piece] = []
    size = 0
    for piece in (piece for path in files for piece in _pieces(path)):
        parcel.append(piece)
        if (size := size + len(piece.content or b"")) >= _PARCEL_BYTES:
            yield parcel
            parcel, size = [], 0
    yield parcel


def _pieces(path: Path) -> Iterator[site.Piece]:
    if path.is_dir():
        yield site.Piece(place_of(path), None)
        return
    with path.open("rb") as file:
        for start in range(0, path.stat().st_size or 1, _PARCEL_BYTES):
            yield site.Piece(place_of(path), file.read(_PARCEL_BYTES), start > 0, os.access(path, os.X_OK))
