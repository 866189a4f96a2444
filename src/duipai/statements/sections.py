"""Sort the lines of a statement under their headings, and take its samples."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from duipai.statements.markup import TextLine
from duipai.statements.phrases import find
from duipai.statements.sentences import Sentence, sentences_of
from duipai.statements.tables import without_tables
from duipai.statements.terms import Name

_LONGEST_HEADING = 40
_MOST_INPUTS = 2
# These stand in for a sample that is too long to show.
_ELSEWHERE = re.compile(r"附件|附加文件|下发文件|选手(目录|文件)|见.*\.in\b|^无$")
_SIDES = ("sample_input", "sample_output")
_STREAM = re.compile(r"std|standard|标准|\.(in|out|txt)")  # as in "input: standard input"
_COPY_BUTTONS = ("Copy", "复制")


@dataclass(frozen=True)
class Sections:
    """Holds the lines of each part: story, input, output, constraints, notes and interaction."""

    lines: dict[str, list[str]]
    samples: tuple[tuple[str, str], ...]

    @cached_property
    def sentences(self) -> dict[str, list[Sentence]]:
        return defaultdict(
            list, {part: sentences_of(without_tables(lines)) for part, lines in self.lines.items()}
        )

    @cached_property
    def variables(self) -> set[Name]:
        """Return the names that may be those of values. A long one needs a limit, or it may be a word."""
        names = {name for part in self.sentences.values() for sentence in part for name in sentence.names}
        return {name for name in names if len(name.name) <= 2 or name.index or name.name in self.limited}

    @cached_property
    def limited(self) -> set[str]:
        """Return the names on which a formula sets a limit."""
        tokens = (token for part in self.sentences.values() for sentence in part for token in sentence.tokens)
        return {name.name for token in tokens if token.limits for name in token.names}


def split_sections(lines: list[TextLine]) -> Iterator[Sections]:
    """Yield a division for each input section, the last first. The others are copies or translations."""
    parts = _parts(lines)
    inputs = [own for part, own in parts if part == "input"][-_MOST_INPUTS:]
    for chosen in inputs[::-1] or [[]]:
        yield _sections(
            [("story" if part == "input" and own is not chosen else part, own) for part, own in parts]
        )


def _sections(parts: list[tuple[str, list[TextLine]]]) -> Sections:
    texts: dict[str, list[str]] = defaultdict(list)
    for part, own in parts:
        shown = (line for line in own if not line.is_code or (part == "input" and ";\n" not in line.text))
        is_remark = part == "samples" or (part.startswith("sample") and any(line.is_code for line in own))
        texts["explanation" if is_remark else part] += [
            text for line in shown for text in line.text.split("\n") if text.strip()
        ]
    # Some pages hold the whole statement once more under its first heading.
    elsewhere = {text for part, own in texts.items() if part != "story" for text in own}
    texts["story"] = [text for text in texts["story"] if text not in elsewhere]
    sides = [(part, _sample(own)) for part, own in parts if part in _SIDES]
    pairs = ((given, answer) for (one, given), (two, answer) in pairwise(sides) if (one, two) == _SIDES)
    samples = tuple(pair for pair in pairs if pair[0].strip() and not _ELSEWHERE.search(pair[0]))
    return Sections(defaultdict(list, {part: texts[part] for part in texts if part not in _SIDES}), samples)


def _parts(lines: list[TextLine]) -> list[tuple[str, list[TextLine]]]:
    """Return the lines under each heading, with its meaning."""
    parts: list[tuple[str, list[TextLine]]] = [("story", [])]
    for line in lines:
        part, rest = _heading(line)
        seen = {name for name, _lines in parts}
        if part and part.startswith("bare_"):
            part = part.removeprefix("bare_")
            part = f"sample_{part}" if seen & {part, "samples", "sample_input"} else part
        if part:
            parts.append((part, [rest] if rest else []))
        elif line.is_heading and parts[-1][0].startswith(("sample", "explanation", "constraints")):
            parts.append(("notes", []))
        elif not (
            line.is_heading and parts[-1][0] == "story" and "$" not in line.text
        ):  # a title says nothing
            parts[-1][1].append(line)
    return parts


def _heading(line: TextLine) -> tuple[str | None, TextLine | None]:
    """Return the part that the line opens, and the text after a heading such as "Constraints: 1 ≤ n"."""
    title, _colon, rest = re.sub("[:：】]", ":", line.text, count=1).partition(":")
    if line.is_code or not 0 < len(title) <= _LONGEST_HEADING or not re.search(r"[^\W\d_]{2}", title):
        return None, None
    for button in _COPY_BUTTONS:
        title = title.removesuffix(button)
    for sentence in sentences_of([re.sub(r"[【「」\[\]#*]", " ", title)])[:1]:
        for match in find("headings", sentence):
            if (match.start, match.end) == (0, len(sentence.tokens)):
                is_one_subtask = match.meaning == "notes" and re.search(r"\d", title)
                if is_one_subtask or (match.meaning.startswith("bare_") and _STREAM.search(rest)):
                    break
                return match.meaning, TextLine(rest, rest) if rest.strip() else None
    return None, None


def _sample(lines: list[TextLine]) -> str:
    """Take the first block of code, or else the lines before those that explain the sample."""
    texts = [line.source for line in lines if line.is_code][:1]
    if not texts:
        sources = (line.source.replace("\xa0", " ") for line in lines)
        for text in dropwhile(lambda text: text.strip() in ("", *_COPY_BUTTONS), sources):
            if texts and _ends_sample(text, texts):
                break
            texts.append(text)
    return "\n".join(texts).replace("\xa0", " ").strip("\n") + "\n"


def _is_prose(line: str) -> bool:
    words = len(re.findall(r"\b[A-Za-z]{2,}\b", line))
    return words > (2 if line.endswith((".", ":")) else 4) or line.count("$") > 1 or not line.isascii()


def _ends_sample(line: str, earlier: list[str]) -> bool:
    """Prose ends a sample. So does a blank line, unless more of the same follows it."""
    if _is_prose(line) and not _is_prose(earlier[0]):
        return True
    return not earlier[-1].strip() and not set(line) <= {*"".join(earlier), *" -0123456789"}
