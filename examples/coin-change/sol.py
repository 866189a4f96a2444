# Always taking the largest coin is not always best.
_, amount = map(int, input().split())
count = 0
for coin in sorted(map(int, input().split()), reverse=True):
    count += amount // coin
    amount %= coin
print(count)
