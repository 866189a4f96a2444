"""Tell from a shape what each of its names is for."""

from duipai.shapes.dice import NameRole
from duipai.shapes.expressions import split_offset
from duipai.shapes.model import LENGTH, Number, OneOf, Shape, all_blocks, all_fields, all_repeats, own_fields
from duipai.shapes.pointers import Pointers


def roles_in(shape: Shape) -> dict[str, NameRole]:
    """Return what each name is for. One that is left out is a plain value, or a plain length."""
    roles = dict.fromkeys(Pointers(shape.body).size_of, NameRole.POSITION)
    for block in all_blocks(shape.body):
        roles |= {each.code_name: NameRole.CODE for each in block if isinstance(each, OneOf)}
        singles = {each.name for each in own_fields(block) if not each.count}
        for field in (each for each in own_fields(block) if not each.count):
            start = split_offset(field.kind.span.low)[0] if isinstance(field.kind, Number) else None
            if isinstance(start, str) and start in singles and start not in shape.sizes:
                roles |= {start: NameRole.START, field.name: NameRole.END}
    roles |= dict.fromkeys(shape.sizes, NameRole.SIZE)
    for repeat in all_repeats(shape.body):
        is_free = any(each.length and each.length.exact is None for each in all_fields(repeat.body))
        if is_free or not shape.sizes.isdisjoint(repeat.fields):
            is_cases = repeat in shape.body and len(repeat.lines) > 1
            counters = repeat.count.needs if repeat.count.span.exact else [LENGTH + repeat.key]
            roles |= dict.fromkeys(counters, NameRole.CASES if is_cases else NameRole.ROWS)
    return roles
