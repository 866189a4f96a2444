from random import choice, randint

n = randint(40, 200)
print(n)
print("".join(choice("abc") for _ in range(n)))
