"""Reads a compiler's messages, and turns its refusal into an error that says what to do next."""

import re

from duipai.errors import CompileError
from duipai.i18n import _
from duipai.toolchains.sources import code_only

_MOST_LINES, _MOST_LETTERS = 20, 300
_WIDE_PUNCTUATION = "[，。；：！？（）【】《》“”‘’\u3000\u00a0]"
_ERROR = r"(?m)^(?:\S.*?[:：] ?)?(?:fatal |致命)?(?:error|错误)(?:\[\w+\])?[:：].*"
_WARNING = r"(?m)^(?:\S.*?: )?(?:warning|警告)[:：].*\n(?:[ \t].*\n)*"


def errors_in(messages: str) -> list[str]:
    """Return the first line of each error."""
    return re.findall(_ERROR, messages)


def blames_code(messages: str) -> bool:
    """Tell whether the first error is about a line of code, and not a file, the linker or the compiler."""
    return any(re.search(r":\d+: (error|错误)", error) for error in errors_in(messages)[:1])


def compile_error(name: str, messages: str, hint: str = "") -> CompileError:
    if errors_in(messages):  # which warnings would bury
        messages = re.sub(_WARNING, "", messages)
    return CompileError(
        _("{name} does not compile.").format(name=name),
        _linker_hint(messages) or hint or _("Mend the first error above, and run again."),
        "\n".join(line[:_MOST_LETTERS] for line in messages.strip().splitlines()[:_MOST_LINES]),
    )


def punctuation_hint(name: str, source: str) -> str:
    """Point out Chinese punctuation or an odd space in the code, which compilers report as stray bytes."""
    if not (found := re.search(_WIDE_PUNCTUATION, code_only(source))):
        return ""
    hint = _("{place} has the full-width character {mark} from a Chinese keyboard. Type it in English.")
    if found[0].isspace():
        hint = _(
            "{place} has a character that only looks like a space, as on a web page. Type the spaces again."
        )
    line = source.count("\n", 0, found.start()) + 1
    return hint.format(place=f"{name}:{line}", mark=found[0])


def _linker_hint(messages: str) -> str:
    """Explain a linker's error, which names no line and speaks in the linker's own terms."""
    if re.search(
        r"""(?m)^.*(?:undefined reference to|对).?.(?:main|WinMain[@\d]*)\W|^ *"_main", ref""", messages
    ):
        return _("There is no function main. Check its spelling, and that the file was saved.")
    if re.search(r"relocation (?:truncated to fit|R_\w+ out of range)", messages):
        return _("The global arrays take more than 2 GiB. Make them smaller.")
    return ""
