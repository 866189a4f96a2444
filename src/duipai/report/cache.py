"""Shows what the cache holds."""

from collections import Counter
from typing import TYPE_CHECKING

from rich.console import Group

from duipai.i18n import _
from duipai.report.terminal import plain
from duipai.units import format_bytes

if TYPE_CHECKING:
    from duipai.start.cache import CacheState


def cache_report(state: CacheState) -> Group:
    summary = _("{folder} holds {size}; its limit is {limit}.").format(
        folder=state.folder, size=format_bytes(state.size_bytes), limit=format_bytes(state.limit_bytes)
    )
    sizes: Counter[str] = Counter()
    for kind, size in state.bytes_by_kind.items():
        sizes[_purpose_of(kind)] += size
    lines = [summary, *(f"{format_bytes(size):>12}  {purpose}" for purpose, size in sizes.most_common())]
    if state.freed_bytes is not None:
        lines.insert(0, _("Removed {size}.").format(size=format_bytes(state.freed_bytes)))
        lines += [_("The rest is in use, or cannot be removed.")] if state.size_bytes else []
    return Group(*map(plain, lines))


def _purpose_of(kind: str) -> str:
    if kind in ("tests", "packages", "answers", "surveys"):
        return _("tests and answers")
    if kind in ("marks", "transcripts"):
        return _("results of judging")
    return _("precompiled headers") if kind == "headers" else _("built programs")
