"""Show the cache, or empty it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from duipai.errors import DuipaiError
from duipai.i18n import _
from duipai.toolchains.cache import cache_limit, cache_root, trim_if_unused
from duipai.toolchains.eviction import entries_in


@dataclass(frozen=True)
class CacheState:
    """Says where the cache is, and how much of each kind it holds."""

    folder: Path
    limit_bytes: int
    bytes_by_kind: Mapping[str, int]
    freed_bytes: int | None = None  # if it was cleared

    @property
    def size_bytes(self) -> int:
        return sum(self.bytes_by_kind.values())


def cache(*, clear: bool = False) -> CacheState:
    """Return what the cache holds. With `clear`, it is emptied first."""
    root, limit = cache_root(), cache_limit()
    freed = trim_if_unused(root, 0) if clear else None
    if clear and freed is None:
        raise DuipaiError(_("Another duipai is using the cache."), _("Clear it when that one has ended."))
    sizes: Counter[str] = Counter()
    for entry in entries_in(root):
        sizes[entry.path.parent.name] += entry.size
    return CacheState(root, limit, dict(sizes.most_common()), freed)
