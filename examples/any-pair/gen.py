# Print any two different positions whose numbers add up to the target, or -1.
import random

n = random.randint(10, 20)
print(n, random.randint(2, 200))
print(*(random.randint(1, 100) for _ in range(n)))
