"""Builds the library that we preload into a native program, and tells which programs it may rewind."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Event

from duipai.toolchains.program import INSIDE
from duipai.toolchains.tools import find_tool

_SOURCES = ("chance.c", "files.c", "flushing.c", "memory.c", "preloaded.c")
_INCLUDED = ("duipai.h", "exchange.h", "server.c", "streams.c")
_LIBRARY_FLAGS = ("-O2", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wl,-z,now,-Bsymbolic")
CAN_PRELOAD = sys.platform == "linux"

# Imports whose effects lie in the process's own memory and descriptors. Any other one means fork.
_UNDOABLE = r"""
    _Z(?!.*(?:St6thread|filesystem|__future|condition_variable)).*
  | __cxa_\w+ | __gxx_personality_v0 | _Unwind_Resume | __dynamic_cast | __gmon_start__ | _ITM_\w+
  | __libc_start_main | __libc_single_threaded | __stack_chk_fail | __assert_fail | __errno_location
  | __[a-z]+(?:[bhsdtx][cf]|[sdt]i){1,2}\d?  # the compiler's arithmetic, named for its operands' modes
  | __ctype_\w+ | __uflow
  | (?:__isoc\d\d_|__|_IO_)?
    (?: v?(?:f|s|sn)?w?(?:printf|scanf) | f?(?:get|put)(?:c|s|char) | ungetc | getline | getdelim | overflow
      | f(?:re)?open | fdopen | fclose | fflush | fread | fwrite | feof | ferror | clearerr | fileno
      | fseek | ftell | rewind | setv?buf | perror
      | read | write | open | close | lseek | fstat | isatty | mmap | munmap
      | (?:mem|str|stp)[a-z]+ | bzero | bcmp | ato(?:i|l|ll|f) | to(?:lower|upper) | is[a-z]+
      | qsort | bsearch | (?:m|c|re|aligned_)alloc | free | l{0,2}(?:abs|div)
      | s?rand(?:om)? | [dls]rand48 | getenv | getpid
      | f?time | timespec_get | clock | clock_gettime | gettimeofday
      | exit | _exit | _Exit | atexit | abort
      | (?: a?(?:sin|cos|tan)h? | atan2 | sincos | exp(?:2|10|m1)? | log(?:2|10|1p|b)? | pow | sqrt | cbrt
          | hypot | ceil | floor | trunc | l{0,2}(?:round|rint) | nearbyint | fmod | fabs | fmin | fmax
          | fma | modf | frexp | ldexp | remainder | nextafter | copysign | [lt]gamma | erfc?
          | c(?:abs|arg|exp|log|pow|sqrt) )[fl]?
    )(?:64)?(?:_unlocked)?(?:_chk|_finite)?
"""


def imported_symbols(executable: Path, stop: Event | None) -> list[str]:
    """List what an executable takes from shared libraries: nothing if it is static or a script."""
    lister = find_tool(["nm", "llvm-nm"], stop) if CAN_PRELOAD else None
    if not lister:
        return []
    listing = lister.run(["-DuP", str(executable)], executable.parent)
    text = listing.output.decode(errors="replace") if listing.succeeded else ""
    return re.findall(r"(?m)^([^\s@]+)\S* [Uwv]\b", text)


def can_preload_into(symbols: Iterable[str]) -> bool:
    return "__libc_start_main" in symbols


def is_rewindable(symbols: Iterable[str]) -> bool:
    return all(re.fullmatch(_UNDOABLE, symbol, re.VERBOSE) for symbol in symbols)


def may_defer_flushes(symbols: Sequence[str]) -> bool:
    """Say whether all that a program prints passes through one buffer, which is flushed when it ends."""
    bypass = r"write|f?d?open(?:64)?|_exit|_Exit|.*(?:sync_with_stdio|filebuf|fstream).*"
    return is_rewindable(symbols) and not any(re.fullmatch(bypass, symbol) for symbol in symbols)


def preload_library(compilers: Iterable[str], stop: Event | None) -> Path | None:
    """Return the library, built once by the user's C compiler, or None if no compiler can build it."""
    compiler = find_tool(list(compilers), stop)
    if not compiler:
        return None
    sources = [str(INSIDE / name) for name in _SOURCES]
    command = [*_LIBRARY_FLAGS, *sources, "-o", "duipai.so", "-ldl"]
    contents = [(INSIDE / name).read_bytes() for name in (*_SOURCES, *_INCLUDED)]
    library = compiler.made_once("hosts", contents, lambda draft: compiler.run(command, draft)) / "duipai.so"
    return library if library.exists() else None
