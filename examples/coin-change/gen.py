# The fewest coins that make an amount, given the kinds of coin. One kind is always worth 1.
import random

coins = [1, *sorted(random.sample(range(2, 60), 5))]
print(len(coins), random.randint(50, 200))
print(*coins)
