"""Shows the result of `validate`, for a terminal and as JSON."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from duipai.grading.validate import ValidateResult
from duipai.i18n import _, in_a_list, ngettext
from duipai.report.terminal import indented, note_line, plain


def validate_report(result: ValidateResult) -> Group:
    return Group(*map(note_line, result.notes), *_rejections(result), validate_summary(result))


def validate_summary(result: ValidateResult) -> Text:
    count, invalid = len(result.tests), sum(test.objection is not None for test in result.tests)
    if invalid:
        message = ngettext(
            "{invalid:,} of {count:,} inputs is invalid ({validators}).",
            "{invalid:,} of {count:,} inputs are invalid ({validators}).",
            invalid,
        )
    else:
        message = ngettext(
            "The input is valid ({validators}).", "All {count:,} inputs are valid ({validators}).", count
        )
    text = message.format(invalid=invalid, count=count, validators=in_a_list(result.validators))
    return plain(text, "bold red" if invalid else "bold green")


def validate_json(result: ValidateResult) -> dict[str, object]:
    tests = [
        {"name": t.name, "valid": t.objection is None, "message": t.objection or ""} for t in result.tests
    ]
    return {"valid": result.valid, "validators": result.validators, "tests": tests, "notes": result.notes}


def _rejections(result: ValidateResult) -> Iterator[RenderableType]:
    for test in result.tests:
        if test.objection is not None:
            yield plain(_("Test {name} is invalid:").format(name=test.name), "bold")
            yield indented(plain(test.objection))
