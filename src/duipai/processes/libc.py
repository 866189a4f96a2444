"""Makes the Linux calls that `os` lacks in a Python built for old systems, as conda's is."""

import ctypes
import os
from collections.abc import Iterable, Mapping, Sequence

_PR_SET_CHILD_SUBREAPER = 36
_SYS_PIDFD_OPEN = 434  # on every processor
_MFD_CLOEXEC = 1
_POSIX_SPAWN_SETSIGDEF, _POSIX_SPAWN_SETSID = 0x04, 0x80
_OPAQUE = ctypes.c_long * 128  # room for any of the library's structures

_libc = ctypes.CDLL(None, use_errno=True)


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own parent ends."""
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def pidfd_open(pid: int) -> int:
    return _checked(_libc.syscall(_SYS_PIDFD_OPEN, pid, 0))


def memfd_create(name: str) -> int:
    return _checked(_libc.memfd_create(name.encode(), _MFD_CLOEXEC))


def spawn_in_new_session(
    command: Sequence[str], descriptors: Mapping[int, int], default_signals: Iterable[int]
) -> int:
    """Do what `os.posix_spawn` does with `setsid`. `descriptors` maps its numbers to ours."""
    actions, attributes, signals, pid = _OPAQUE(), _OPAQUE(), _OPAQUE(), ctypes.c_int()
    _libc.posix_spawn_file_actions_init(actions)
    for target, source in descriptors.items():
        _libc.posix_spawn_file_actions_adddup2(actions, source, target)
    for number in default_signals:
        _libc.sigaddset(signals, number)
    _libc.posix_spawnattr_init(attributes)
    _libc.posix_spawnattr_setsigdefault(attributes, signals)
    _libc.posix_spawnattr_setflags(attributes, _POSIX_SPAWN_SETSIGDEF | _POSIX_SPAWN_SETSID)
    words, variables = _strings(map(os.fsencode, command)), _strings(map(b"=".join, os.environb.items()))
    error = _libc.posix_spawn(ctypes.byref(pid), words[0], actions, attributes, words, variables)
    _libc.posix_spawn_file_actions_destroy(actions)
    if error:
        raise OSError(error, os.strerror(error), command[0])
    return pid.value


def _strings(texts: Iterable[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    ended = [*texts, None]
    return (ctypes.c_char_p * len(ended))(*ended)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
