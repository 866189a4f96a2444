import re
import sys

tokens = iter(sys.stdin.read().split())


def need(ok):
    if not ok:
        sys.exit(1)


def word(pattern):
    t = next(tokens, None)
    need(t is not None and re.fullmatch(pattern, t))
    return t


def num(lo, hi):
    x = int(word(r"0|-?[1-9][0-9]{0,18}"))
    need(lo <= x <= hi)
    return x


n = num(1, 2 * 10**5)
for _ in range(n):
    num(-(10**9), 10**9)
need(next(tokens, None) is None)
