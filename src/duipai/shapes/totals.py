"""The rules that fix the total of a list: `sum(a) = s` and `sum(a) % n = 0`."""

from duipai.shapes.expressions import Call, Scope, evaluate, names_in


def totalled(rule: Call) -> str:
    """The name of the list, or nothing if this is another kind of rule."""
    match rule:
        case Call("=", (Call("sum", (str() as name,)), other)) | Call(
            "=", (Call("%", (Call("sum", (str() as name,)), other)), 0)
        ) if name not in names_in(other):
            return name
    return ""


def wanted_total(rule: Call, total: int, scope: Scope) -> int:
    """One that obeys the rule, at or below the present total where there is a choice."""
    left, right = rule.arguments
    if isinstance(left, Call) and left.function == "%":
        return total - total % (int(evaluate(left.arguments[1], scope)) or 1)
    wanted = evaluate(right, scope)
    return total if isinstance(wanted, list) else int(wanted)
