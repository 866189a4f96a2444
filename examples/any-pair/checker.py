# Many outputs are right, and this checker can tell which without an answer: no reference is needed.
import sys
from itertools import combinations
from pathlib import Path

n, target, *numbers = map(int, Path(sys.argv[1]).read_text().split())
said = sorted(map(int, Path(sys.argv[2]).read_text().split()))
pairs = [[i + 1, j + 1] for i, j in combinations(range(n), 2) if numbers[i] + numbers[j] == target]
if said not in (pairs or [[-1]]):
    sys.exit(f"wrong answer the right outputs are {pairs or -1}")
