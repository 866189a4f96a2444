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


n = num(3, 10**5)
need(len({(num(-(10**6), 10**6), num(-(10**6), 10**6)) for _ in range(n)}) == n)
need(next(tokens, None) is None)
