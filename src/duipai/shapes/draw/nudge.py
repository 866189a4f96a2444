"""Change one drawn number or string a little, so that it obeys a rule that luck would seldom meet."""

from math import gcd
from random import Random

from duipai.shapes.expressions import Call, Expr, Scope, Word, evaluate, names_in
from duipai.shapes.rules import ANY_LETTER, is_prime, power_below

_MOST_COFACTORS = 1000


def nudged_number(name: str, value: int, low: int, rule: Call, scope: Scope) -> int:
    """The nearest value below that obeys the rule, if this is one that can be met so; else the same value."""
    if set(names_in(rule)) - scope.keys() != {name}:
        return value
    nudged = _below(name, value, low, rule, scope)
    return nudged if low <= nudged <= value else value


def _below(name: str, value: int, low: int, rule: Call, scope: Scope) -> int:
    def known(expr: Expr) -> int:
        return int(evaluate(expr, {**scope, name: value}))

    match rule:
        case Call("prime", (str(),)):
            return next(filter(is_prime, range(value, max(low, 2) - 1, -1)), value)
        case Call("power", (number, base)) if number == name:
            return power_below(value, known(base))
        case Call("=", (Call("gcd", (str() as one, str() as other)), 1)):
            if partner := known(other if one == name else one):
                return next((each for each in range(value, low - 1, -1) if gcd(each, partner) == 1), value)
        case Call("=", (Call("%", (number, str() as divisor)), 0)) if known(divisor) > 0:
            if number == name:
                return value - value % known(divisor)
            if divisor == name and (whole := known(number)) > 0:
                least = -(-whole // value)
                cofactors = range(least, least + _MOST_COFACTORS)
                return next((whole // each for each in cofactors if whole % each == 0), 1)
    return value


def nudged_word(word: str, alphabet: str, rule: Call, rng: Random) -> str:
    """Of the same length. It may still break the rule, if the alphabet or the length leaves no way."""

    def among(letter: str, allowed: str) -> str:
        choices = [each for each in allowed if each in alphabet]
        return letter if letter in allowed or not choices else rng.choice(choices)

    match rule:
        case Call("starts", (_, Word(letters))):
            return among(word[0], letters) + word[1:]
        case Call("pattern", (_, Word(pattern))) if len(pattern) == len(word):
            free = "".join(letter for letter in alphabet if letter not in pattern)
            allowed = (free if wanted == ANY_LETTER else wanted for wanted in pattern)
            return "".join(map(among, word, allowed))
        case Call("integer", _):
            sign = "-" if word[0] == "-" and len(word) > 1 else ""
            digits = "".join(among(letter, "0123456789") for letter in word[len(sign) :])
            return sign + among(digits[0], "123456789") + digits[1:] if len(word) > 1 else digits
    return word
