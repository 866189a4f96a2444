"""Starts a process on this system, and holds it to its limits."""

import os
import sys
import time
from threading import Event
from typing import NamedTuple

from duipai.model import Limit, Limits
from duipai.processes.base import Exit, Launch, Process, Usage

if sys.platform == "linux":
    from duipai.processes.linux import LinuxProcess, has_pidfd

TICK_SECONDS = 0.01
_ENFORCED_BY_KERNEL = {"SIGXFSZ": Limit.OUTPUT, "SIGXCPU": Limit.CPU}


class Stopped(Exception):
    """The work was called off through its stop event, and its processes are gone."""


class Watched(NamedTuple):
    """Says how a process ended, and which limit it passed, if any."""

    ending: Exit
    wall_seconds: float
    exceeded: Limit | None


def start(launch: Launch) -> Process:
    if sys.platform == "win32":
        from duipai.processes.win32 import Win32Job
        from duipai.processes.windows import WindowsProcess

        return WindowsProcess(launch, Win32Job).resume()
    if launch.sandbox:
        from duipai.processes.sandbox import SandboxedProcess

        return SandboxedProcess(launch, launch.sandbox)
    if sys.platform == "linux" and has_pidfd():
        return LinuxProcess(launch)
    from duipai.processes.portable import PortableProcess

    return PortableProcess(launch)


def run_to_end(launch: Launch, stop: Event | None = None) -> Watched:
    """Start a process and wait until it ends or passes a limit, then end its tree."""
    process = start(launch)
    started = time.perf_counter()
    exceeded = None
    try:
        while not exceeded and not process.wait(TICK_SECONDS):
            raise_if_stopped(stop)
            usage = process.usage()
            exceeded = first_exceeded(launch.limits, usage, time.perf_counter() - started, _written(launch))
        wall_seconds = time.perf_counter() - started
    finally:
        ending = process.finish()
    total = Usage(ending.cpu_seconds, ending.peak_bytes or 0)
    exceeded = first_exceeded(launch.limits, total, 0, _written(launch)) or exceeded
    return Watched(ending, wall_seconds, exceeded or _ENFORCED_BY_KERNEL.get(ending.crash or ""))


def first_exceeded(limits: Limits, usage: Usage, wall_seconds: float, written_bytes: int = 0) -> Limit | None:
    """Return the limit that has been passed. If several have, the order here decides."""
    if usage.memory_bytes > limits.memory_bytes:
        return Limit.MEMORY
    if written_bytes > limits.output_bytes:
        return Limit.OUTPUT
    if usage.cpu_seconds > limits.cpu_seconds:
        return Limit.CPU
    # On a crowded machine, a busy loop must not pass for a program that sleeps.
    return Limit.WALL if wall_seconds - usage.queued_seconds > limits.wall_seconds else None


def raise_if_stopped(stop: Event | None) -> None:
    if stop and stop.is_set():
        raise Stopped


def _written(launch: Launch) -> int:
    return max(os.fstat(stream).st_size for stream in launch.streams[1:])
