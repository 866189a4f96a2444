import sys

input = sys.stdin.readline

n = int(input())
s = input().strip()


def expand(l, r):
    while l >= 0 and r < n and s[l] == s[r]:
        l -= 1
        r += 1
    return r - l - 1


ans = 1
for i in range(n):
    ans = max(ans, expand(i, i), expand(i, i + 1))
print(ans)
