"""Does what Linux, macOS and other POSIX systems do alike."""

import fcntl
import math
import os
import resource
import select
import shlex
import signal
from collections.abc import Mapping

from duipai.processes import libc
from duipai.processes.base import Launch


def spawn_shell(script: str, descriptors: Mapping[int, int]) -> int:
    """Start /bin/sh in a session of its own, with our descriptors under the numbers that map to them."""
    # Moved out of the way first, since a target number may also be a source.
    floor = max(descriptors) + 1
    parked = {
        target: fcntl.fcntl(source, fcntl.F_DUPFD_CLOEXEC, floor) for target, source in descriptors.items()
    }
    command, signals = ["/bin/sh", "-c", script], (signal.SIGPIPE, signal.SIGXFSZ)
    moves = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in parked.items()]
    try:
        return os.posix_spawn(
            command[0], command, os.environb, file_actions=moves, setsid=True, setsigdef=signals
        )
    except NotImplementedError:
        return libc.spawn_in_new_session(command, parked, signals)
    finally:
        for source in parked.values():
            os.close(source)


def exec_command(launch: Launch, variables: Mapping[str, str]) -> str:
    """Return the shell's words for becoming the program, with these variables on top of the launch's."""
    exports = shlex.join(f"{name}={value}" for name, value in {**launch.environment, **variables}.items())
    return f"export {exports} && exec {shlex.join(launch.command)}"


def resource_limits(launch: Launch) -> dict[int, tuple[int, int]]:
    """Return the soft and the hard value of each resource limit, as far as the system allows."""
    # Memory is watched instead: a cap on address space breaks sanitizers, the JVM and Go.
    wanted = {
        resource.RLIMIT_CORE: 0,
        # Each thread reserves a stack of this size, which a small machine would refuse.
        resource.RLIMIT_STACK: min(
            launch.limits.stack_bytes or launch.limits.memory_bytes, _physical_bytes() // 2
        ),
        resource.RLIMIT_FSIZE: launch.limits.output_bytes + 1,
    }
    if not launch.resident and math.isfinite(launch.limits.cpu_seconds):
        # Only a backstop: the kernel counts it in sampled ticks, which run ahead on a crowded machine.
        wanted[resource.RLIMIT_CPU] = math.ceil(2 * launch.limits.cpu_seconds) + 1
    limits = {}
    for kind, soft in wanted.items():
        hard = resource.getrlimit(kind)[1]
        limits[kind] = (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard)
    return limits


def read_status(status: int) -> tuple[int, str | None]:
    """Return the exit code and the name of the fatal signal in a wait status."""
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return code, None
    return code, {member.value: member.name for member in signal.Signals}.get(-code, f"SIG{-code}")


def is_readable(descriptor: int, seconds: float) -> bool:
    """Wait until there is something to read. Unlike `select`, this takes a descriptor of any number."""
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(seconds * 1000))


def _physical_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * resource.getpagesize()
