"""Decides when two tokens that differ as text are the same number."""

import math
from dataclasses import dataclass
from itertools import compress, count
from operator import ne

_NUMBER_BYTES = b"0123456789+-.eE"
_LEAST_FOR_BULK = 32


@dataclass(frozen=True)
class Tolerance:
    """Bounds the error of a number, absolutely or as a share of the expected value. Either will do."""

    absolute: float = 0.0
    relative: float = 0.0
    exact_integers: bool = False

    def first_mismatch(self, expected: list[bytes], actual: list[bytes]) -> int | None:
        """Return the index of the first pair that is neither the same text nor close enough."""
        differs = list(map(ne, expected, actual))
        unequal = list(compress(expected, differs)), list(compress(actual, differs))
        if len(unequal[0]) >= _LEAST_FOR_BULK and self._all_plainly_close(*unequal):
            return None
        return next((i for i in compress(count(), differs) if not self.accepts(expected[i], actual[i])), None)

    def accepts(self, expected: bytes, actual: bytes) -> bool:
        if self.exact_integers and _is_integer(expected) and _is_integer(actual):
            return _canonical_integer(expected) == _canonical_integer(actual)
        wanted, found = number_in(expected), number_in(actual)
        if wanted is None or found is None:
            return False
        error, bound = abs(wanted - found), max(self.absolute, self.relative * abs(wanted))
        rounding = 4 * math.ulp(max(abs(wanted), abs(found)))
        return error <= bound or (error <= bound + rounding and self._exactly_close(expected, actual))

    def _exactly_close(self, expected: bytes, actual: bytes) -> bool:
        """In binary, an error of exactly the tolerance can come out a little above it."""
        from decimal import Context

        decimal = Context(prec=400, traps=[])
        wanted, found, absolute, relative = map(
            decimal.create_decimal,
            (expected.decode(), actual.decode(), str(self.absolute), str(self.relative)),
        )
        bound = max(absolute, decimal.multiply(relative, wanted.copy_abs()))
        return decimal.subtract(wanted, found).copy_abs() <= bound

    def _all_plainly_close(self, expected: list[bytes], actual: list[bytes]) -> bool:
        """Settle the usual case of `accepts`, for thousands of pairs with no call per pair."""
        # Read as a JSON array, numbers are converted eight times as fast as by `float`.
        import orjson

        texts = b",".join(expected), b",".join(actual)
        if any(len(text.translate(None, _NUMBER_BYTES)) >= len(expected) for text in texts):
            return False  # there is more than numbers and our own commas
        if self.exact_integers and all(text.count(b".") < len(expected) for text in texts):
            return False
        try:
            values = [orjson.loads(b"[%b]" % text) for text in texts]
        except ValueError:
            return False
        absolute, relative = self.absolute, self.relative
        for wanted, found in zip(*values, strict=True):
            error = abs(wanted - found)
            if not (error <= absolute or error <= relative * abs(wanted)):
                return False
        return True


def number_in(token: bytes) -> float | None:
    """Return the finite value of a decimal token. `float` alone would also take `nan` and `1_000`."""
    if token.translate(None, _NUMBER_BYTES):
        return None
    try:
        value = float(token)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _is_integer(token: bytes) -> bool:
    return token.isdigit() or (token[:1] in b"+-" and token[1:].isdigit())


def _canonical_integer(token: bytes) -> tuple[bool, bytes]:
    # `int` refuses more than 4,300 digits.
    digits = token.lstrip(b"+-").lstrip(b"0")
    return bool(digits) and token.startswith(b"-"), digits
