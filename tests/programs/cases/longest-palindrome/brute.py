n = int(input())
s = input().strip()
for k in range(n, 0, -1):
    if any(s[i] == s[i + k - 1] and s[i : i + k] == s[i : i + k][::-1] for i in range(n - k + 1)):
        print(k)
        break
