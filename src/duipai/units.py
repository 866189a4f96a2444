"""Reads and writes times and sizes as people do."""

import re

from duipai.errors import ConfigError
from duipai.i18n import _

_SECONDS = {"": 1, "s": 1, "sec": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}
_BYTES = {"": 1 << 20, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}


def parse_seconds(value: str | float) -> float:
    """Read a time such as `1.5s`, `500ms`, `2m` or `1h`. A bare number is in seconds."""
    if seconds := _amount(str(value), _SECONDS):
        return seconds
    raise ConfigError(_('"{text}" is not a time.').format(text=value), _("Write it like 2s, 1.5s or 500ms."))


def parse_bytes(value: str | float) -> int:
    """Read a size such as `256m`, `256MB`, `1g` or `65536k`, in binary units. A bare number is in MiB."""
    if size := int(_amount(re.sub(r"(?i)(?<=[kmg])i?b\s*$", "", str(value)), _BYTES)):
        return size
    raise ConfigError(_('"{text}" is not a memory size.').format(text=value), _("Write it like 256m or 1g."))


def format_seconds(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.{1 if seconds < 0.00995 else 0}f} ms"
    return f"{seconds:.{2 if seconds < 10 else 1}f}".rstrip("0").rstrip(".") + " s"


def format_bytes(size: int) -> str:
    if size < 1 << 10:
        return f"{size} B"
    unit, scale = ("KiB", 1 << 10) if size < 1 << 20 else ("MiB", 1 << 20)
    return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"


def _amount(text: str, units: dict[str, float] | dict[str, int]) -> float:
    """Return the amount, or 0 if the text is none."""
    found = re.fullmatch(r"\s*(\d{1,12}\.?\d*|\.\d+)\s*([a-z]*)\s*", text.lower())
    return float(found[1]) * units.get(found[2], 0) if found else 0


def format_points(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")
