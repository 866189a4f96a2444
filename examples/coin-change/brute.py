_, amount = map(int, input().split())
coins = list(map(int, input().split()))
fewest = [0]
for value in range(1, amount + 1):
    fewest.append(1 + min(fewest[value - coin] for coin in coins if coin <= value))
print(fewest[amount])
