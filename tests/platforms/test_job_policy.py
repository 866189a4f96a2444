"""What we make of a job object's figures, against a fake: Wine only pretends to keep them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import pytest

from duipai.errors import DuipaiError
from duipai.judging.verdicts import describe_ending, verdict_of
from duipai.model import MIB, Limit, Limits, Verdict
from duipai.processes import windows
from duipai.processes.base import Launch
from duipai.processes.supervise import run_to_end
from duipai.processes.windows import Accounts, WindowsProcess, read_exit_status
from duipai.runners.fresh import run_of

LIMITS = Limits(cpu_seconds=1, memory_bytes=64 * MIB, output_bytes=MIB)


@dataclass
class FakeJob:
    """A program that ends after some ticks, and uses the same amounts in each."""

    ticks: float = float("inf")
    status: int = 0
    cpu_per_tick: float = 0
    peaks_per_tick: tuple[int, ...] = (0,)
    written_per_tick: int = 0
    refusals: list[int] = field(default_factory=list)
    lingering: int = 0  # the looks for which a killed process is still there
    calls: list[str] = field(default_factory=list)
    elapsed: int = 0

    def __call__(self, user_seconds, committed_bytes):
        self.caps = (user_seconds, committed_bytes)
        return self

    def create_process(self, launch):
        if self.refusals:
            error = OSError(0, "refused")
            error.winerror = self.refusals.pop(0)
            raise error

    def resume(self):
        self.calls.append("resume")

    def wait(self, seconds):
        self.elapsed = min(self.elapsed + 1, self.ticks)
        return self.status if self.elapsed == self.ticks else None

    def accounts(self):
        self.lingering -= self.lingering and "terminate" in self.calls
        return Accounts(
            self.elapsed * self.cpu_per_tick, self.elapsed * self.written_per_tick, self.lingering
        )

    def peak_working_sets(self):
        return [self.elapsed * peak for peak in self.peaks_per_tick]

    def terminate(self):
        self.calls.append("terminate")
        if self.elapsed < self.ticks:
            self.ticks, self.status = self.elapsed, 1

    def close(self):
        self.calls.append("close")


def run(job):
    with open(os.devnull, "r+b") as nothing:
        launch = Launch(["a.exe"], Path(), (nothing.fileno(),) * 3, LIMITS)
        with patch("duipai.processes.supervise.start", lambda launch: WindowsProcess(launch, job).resume()):
            return run_of(run_to_end(launch), b"", b"")


@pytest.mark.parametrize(
    ("job", "exceeded"),
    [
        (FakeJob(10, cpu_per_tick=0.099, peaks_per_tick=(6 * MIB,)), None),
        (FakeJob(cpu_per_tick=0.1), Limit.CPU),
        (FakeJob(1, cpu_per_tick=1.01), Limit.CPU),
        (FakeJob(peaks_per_tick=(MIB,)), Limit.MEMORY),
        (FakeJob(1, peaks_per_tick=(65 * MIB,)), Limit.MEMORY),
        (FakeJob(2, peaks_per_tick=(20 * MIB, 20 * MIB)), Limit.MEMORY),
        (FakeJob(written_per_tick=MIB), Limit.OUTPUT),
    ],
    ids=["within", "spins", "ends late", "grows", "spikes", "two processes", "floods a file"],
)
def test_limits(job, exceeded):
    assert run(job).exceeded is exceeded
    assert job.calls[-2:] == ["terminate", "close"]


def test_figures_are_reported_and_an_unknown_peak_is_not_zero():
    measured = run(FakeJob(2, cpu_per_tick=0.25, peaks_per_tick=(MIB,)))
    assert (measured.cpu_seconds, measured.peak_bytes) == (0.5, 2 * MIB)
    assert run(FakeJob(1)).peak_bytes is None


def test_the_jobs_own_caps_never_strike_before_ours():
    run(job := FakeJob(1))
    assert job.caps[0] > LIMITS.cpu_seconds and job.caps[1] > 1024 * MIB


def test_killed_processes_are_waited_for():
    run(job := FakeJob(1, lingering=5))
    assert job.lingering == 0


@pytest.mark.parametrize(
    ("status", "reading"),
    [(3, (3, None)), (0xFFFFFFFF, (-1, None)), (0xC0000022, (-1073741790, "0xC0000022"))],
)
def test_exit_codes(status, reading):
    assert read_exit_status(status) == reading


def test_an_exception_is_named_and_explained():
    crashed = run(FakeJob(1, status=0xC0000094))
    assert "STATUS_INTEGER_DIVIDE_BY_ZERO: a division by zero" in describe_ending(crashed, LIMITS)


def test_a_program_too_large_to_load_needs_too_much_memory():
    assert verdict_of(run(FakeJob(1, status=0xC000012D))) is Verdict.MLE


def test_a_file_that_a_scanner_holds_is_tried_again():
    assert run(FakeJob(1, refusals=[32, 5])).clean


@pytest.mark.parametrize(("code", "hint"), [(32, "Antivirus"), (225, "Antivirus"), (193, "Windows program")])
def test_a_refusal_is_explained(monkeypatch, code, hint):
    monkeypatch.setattr(windows, "_LOCKED_SECONDS", 0)
    with pytest.raises(DuipaiError, match=hint):
        run(job := FakeJob(refusals=[code] * 100))
    assert job.calls == ["close"]
