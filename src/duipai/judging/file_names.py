"""Explains why a source may have missed the task's input or output file, and so lost all its points."""

import re
from collections.abc import Iterator

from duipai.data import head_of
from duipai.i18n import _, in_a_list
from duipai.model import FileIO
from duipai.text import decode
from duipai.toolchains.program import Program
from duipai.toolchains.sources import C_COMMENT, data_files_in

_MOST_READ_BYTES = 1 << 20
_STRING = r"""("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)"""
_COMMENTS = {".py": r"#.*", ".pas": r"//.*|\{[^}]*"}
# What stands under `#ifdef LOCAL` is as good as a comment.
_LEFT_OUT_OF_C = C_COMMENT + r"|#[ \t]*ifdef[\s\S]*?(?:#[ \t]*(?:else|endif)|\Z)"


def source_text(program: Program) -> tuple[str, str]:
    """Return the text and the suffix of a program's source. Both are empty for an executable."""
    path = program.source
    return (decode(head_of(path, _MOST_READ_BYTES)), path.suffix.lower()) if path else ("", "")


def paths_opened_by(program: Program) -> list[str]:
    """List the data files that a program names, but for those in comments and under `#ifdef`."""
    return data_files_in(_live_code(*source_text(program))) if program.source else list(program.file_names)


def builds_file_names(text: str, suffix: str) -> bool:
    """Tell whether a source may put a file's name together, as in `name + ".in"`."""
    return bool(re.search(r"""\.(?:in|out)["']""", _live_code(text, suffix)))


def file_remarks(text: str, suffix: str, files: FileIO) -> Iterator[str]:
    wanted = list(filter(None, [files.input_name, files.output_name]))
    opened = data_files_in(_live_code(text, suffix))
    missed = [name for name in wanted if name not in opened]
    wrong = in_a_list(name for name in opened if name not in wanted)
    if wrong and not wanted:
        yield _("It opens {wrong}, but the task uses standard input and output.").format(wrong=wrong)
    elif wrong and missed:
        yield _("It opens {wrong}, but should open {wanted}.").format(wrong=wrong, wanted=in_a_list(missed))
    elif missed and files.required:
        if set(missed) & set(data_files_in(text)):
            yield _("The line that opens {wanted} is commented out or under #ifdef.").format(
                wanted=in_a_list(missed)
            )
        elif not any(name in text for name in missed):
            yield _("It does not name {wanted}, which it has to open.").format(wanted=in_a_list(missed))


def _live_code(text: str, suffix: str) -> str:
    return re.sub(f"{_STRING}|{_COMMENTS.get(suffix, _LEFT_OUT_OF_C)}", r"\1", text)
