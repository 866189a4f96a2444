"""Lists the built-in comparisons: ours, and those of other judges."""

import math
from collections.abc import Sequence

from duipai.comparing.comparison import Comparison
from duipai.comparing.tolerance import Tolerance
from duipai.comparing.whitespace import Spacing
from duipai.errors import ConfigError, suggest
from duipai.i18n import _

LINES = Comparison("lines", Spacing.LINES)  # also the rule of NOI and Luogu
TOKENS = Comparison("tokens", Spacing.TOKENS)
EXACT = Comparison("exact", Spacing.EXACT)

HYDRO_DEFAULT = Comparison("Hydro default", Spacing.HYDRO_LINES)
HYDRO_STRICT = Comparison("Hydro strict", Spacing.OPTIONAL_FINAL_NEWLINE)
TIMUS_TOKEN = Comparison("#TOKEN", Spacing.TOKENS)
TIMUS_CHAR = Comparison("#CHAR", Spacing.ANY_LINE_END)
OJ = Comparison("oj", Spacing.ANY_LINE_END)
CPH = Comparison("CPH", Spacing.TRIMMED_LINES)
LEMON_LINES = Comparison("LemonLime line by line", Spacing.OPTIONAL_FINAL_EMPTY_LINES)  # mode 0
LEMON_TOKENS = Comparison("LemonLime ignoring spaces", Spacing.TOKENS_BY_LINE)  # mode 1

# testlib accepts only the plain spelling of an integer, so its integer checkers compare text.
STOCK_CHECKERS = {
    comparison.name: comparison
    for comparison in (
        *(Comparison(name, Spacing.TOKENS) for name in ("wcmp", "ncmp", "icmp", "hcmp")),
        *(Comparison(name, Spacing.TOKENS, ignore_case=True) for name in ("yesno", "nyesno")),
        *(Comparison(name, Spacing.TOKENS, Tolerance(1.5e-6)) for name in ("rcmp", "acmp")),
        Comparison("rncmp", Spacing.TOKENS, Tolerance(1.5e-5)),
        Comparison("dcmp", Spacing.TOKENS, Tolerance(1e-6, 1e-6)),
        Comparison("rcmp4", Spacing.TOKENS, Tolerance(1e-4, 1e-4)),
        Comparison("rcmp6", Spacing.TOKENS, Tolerance(1e-6, 1e-6)),
        Comparison("rcmp9", Spacing.TOKENS, Tolerance(1e-9, 1e-9)),
        Comparison("uncmp", Spacing.TOKENS, any_order=True),
        Comparison("lcmp", Spacing.TOKENS_BY_LINE),
        Comparison("fcmp", Spacing.OPTIONAL_FINAL_EMPTY_LINES),
    )
}
_BY_NAME = {"lines": LINES, "tokens": TOKENS, "exact": EXACT} | STOCK_CHECKERS


def parse_comparison(text: str) -> Comparison | None:
    """Return the comparison with this name, or None if the text may name a program."""
    name = text.strip().lower()
    if name == "float" or name.startswith("float:"):
        return _float_comparison("1e-6" if name == "float" else name.removeprefix("float:").strip())
    if name.startswith("std::"):
        return STOCK_CHECKERS.get(name.removeprefix("std::").removesuffix(".cpp"))
    return _BY_NAME.get(name)


def timus_float(digits: int) -> Comparison:
    return Comparison(f"#FLOAT {digits}", Spacing.TOKENS, Tolerance(float(f"1.1e{-digits}")))


def lemon_reals(precision: int) -> Comparison:
    """Return the comparison of LemonLime's mode 3."""
    error = float(f"1e{-precision}")
    return Comparison(f"LemonLime reals 1e{-precision}", Spacing.TOKENS, Tolerance(error, error))


def kattis_default(flags: Sequence[str] = ()) -> Comparison:
    """Kattis' default output validator with these arguments."""
    switches = {"case_sensitive": False, "space_change_sensitive": False}
    errors: dict[str, float | None] = dict.fromkeys(
        ("float_tolerance", "float_absolute_tolerance", "float_relative_tolerance")
    )
    words = iter(flags)
    for flag in words:
        if flag in switches:
            switches[flag] = True
        elif flag in errors:
            errors[flag] = _tolerance_in(next(words, ""), below=math.inf)
        else:
            message = _("The default output validator has no flag {flag}.").format(flag=flag)
            raise ConfigError(message, suggest(flag, [*switches, *errors]))
    either, absolute, relative = errors.values()
    tolerant = any(error is not None for error in errors.values())
    return Comparison(
        " ".join(["Kattis default", *flags]),
        Spacing.ANY_LINE_END if switches["space_change_sensitive"] else Spacing.TOKENS,
        Tolerance(absolute or either or 0.0, relative or either or 0.0) if tolerant else None,
        ignore_case=not switches["case_sensitive"],
    )


def _float_comparison(text: str) -> Comparison:
    # A relative error of 1 would accept 0 for every answer.
    error = _tolerance_in(text, below=1)
    return Comparison(f"float:{text}", Spacing.TOKENS, Tolerance(error, error, exact_integers=True))


def _tolerance_in(text: str, below: float) -> float:
    try:
        error = float(text)
    except ValueError:
        error = math.nan
    if not 0 <= error < below:
        raise ConfigError(
            _('"{text}" cannot be used as a tolerance.').format(text=text),
            _("Give the largest error to accept as a small number, such as 1e-6."),
        )
    return error
