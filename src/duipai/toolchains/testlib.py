"""Finds the user's copy of testlib.h, or downloads the author's. We do not ship one."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from duipai.errors import ConfigError
from duipai.i18n import _
from duipai.scratch import scratch_folder
from duipai.text import without_bom
from duipai.toolchains.cache import draft_entry, find_entry, publish
from duipai.toolchains.tools import Tool

NAME = "testlib.h"
# Version 0.9.45. The second address serves the same repository where GitHub cannot be reached.
_COMMIT = "1e4e8a24c79c6bad3becbdb5a332ffc352b7d5dd"
SHA256 = "bb323e3c89285214966076e0d23d5a295c5f6126da7ff198c1276ddb95ecb1a0"
ADDRESSES = (
    f"https://raw.githubusercontent.com/MikeMirzayanov/testlib/{_COMMIT}/{NAME}",
    f"https://cdn.jsdelivr.net/gh/MikeMirzayanov/testlib@{_COMMIT}/{NAME}",
)
_MOST_BYTES = 1 << 20
_TIMEOUT_SECONDS = 8

# On Windows a validator would demand CRLF, but the runners undo that.
_LINE_ENDS = b"""#if !defined(FOR_WINDOWS) && !defined(FOR_LINUX)
#define FOR_LINUX
#endif
#line 1
"""
# testlib never seeds `rnd` in an interactor, which would then draw the same test in every run of a search.
_SEEDING = b"""
/* Added to this private copy by duipai. */
#ifndef DUIPAI_SEEDS_TESTLIB
#define DUIPAI_SEEDS_TESTLIB
static const bool duipai_seeded = std::getenv("DUIPAI_SEED") &&
    (rnd.setSeed((long long) (0x9E3779B97F4A7C15ULL * std::atol(std::getenv("DUIPAI_SEED")) >> 16)), true);
#endif
"""


def is_included(source: bytes) -> bool:
    return re.search(rb'(?m)^[ \t]*#[ \t]*include[ \t]*[<"]testlib\.h[>"]', source) is not None


def find_header(compiler: Tool, flags: Sequence[str], folders: Sequence[Path]) -> Path:
    """Return the first copy in these folders or on the include path, or else the author's."""
    local = next((folder / NAME for folder in folders if (folder / NAME).is_file()), None)
    return local or _on_include_path(compiler, flags) or _downloaded(folders[0])


def adapted(header: Path) -> bytes:
    """Return the content of our private copy of the header."""
    return _LINE_ENDS + without_bom(header.read_bytes()) + _SEEDING


def _on_include_path(compiler: Tool, flags: Sequence[str]) -> Path | None:
    with scratch_folder() as folder:
        Path(folder, "probe.cpp").write_text(f'#include "{NAME}"\n', encoding="utf-8")
        listing = compiler.run([*flags, "-H", "-E", "probe.cpp", "-o", "probe.ii"], Path(folder)).messages
    found = re.search(r"(?m)^\. (.*testlib\.h)\s*$", listing)
    return Path(found[1]) if found else None


def _downloaded(wanted_in: Path) -> Path:
    if entry := find_entry("testlib", SHA256):
        return entry / NAME
    content = next(filter(None, map(_fetch, ADDRESSES)), None)
    if content is None:
        raise ConfigError(
            _("testlib.h is not on this machine, and it could not be downloaded."),
            _("Get it from {address} and save it as {path}.").format(
                address=ADDRESSES[0], path=wanted_in / NAME
            ),
        )
    with draft_entry("testlib") as draft:
        (draft / NAME).write_bytes(content)
        os.utime(draft / NAME, (0, 0))  # or it would look edited during the build that asked for it
        return publish(draft, SHA256) / NAME


def _fetch(address: str) -> bytes | None:
    import hashlib
    from http.client import HTTPException
    from urllib.request import urlopen

    with suppress(OSError, HTTPException), urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
        content: bytes = response.read(_MOST_BYTES)
        if hashlib.sha256(content).hexdigest() == SHA256:
            return content
    return None
