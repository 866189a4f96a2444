"""The Chinese catalogue is whole, and what is printed from it can be read."""

import os
import re
import subprocess
import sys
from pathlib import Path
from string import Formatter

import click
import pytest
from messages import marked_in, read_catalogue, translation_of, wanted_entries
from rich.cells import cell_len
from rich.text import Text
from support import DUIPAI, run_duipai, write

from duipai.cli.examples import examples
from duipai.report.terminal import wrapped

UPDATE = "Run python tools/messages.py"
SUM = "print(sum(map(int, input().split())))"


def fields_of(text):
    return {parsed[1:] for parsed in Formatter().parse(text) if parsed[1]}


def test_the_catalogue_has_every_message_and_no_other():
    wanted = wanted_entries()
    missing = [str(entry) for entry in wanted if not translation_of(entry)]
    assert not missing, "\n".join([f"{UPDATE}, and translate these in duipai.po:", *missing])
    obsolete = {entry.msgid for entry in read_catalogue()} - {entry.msgid for entry in wanted}
    assert not obsolete, f"{UPDATE} to remove these: {obsolete}"


def test_translations_have_the_fields_of_their_messages():
    entries = {entry.msgid: entry for entry in read_catalogue() if translation_of(entry)}
    for key in entries.keys() - marked_in(Path(click.__file__).parent).keys():
        entry = entries[key]
        assert fields_of(translation_of(entry)) == fields_of(entry.msgid_plural or key), str(entry)


def test_chinese_has_full_width_punctuation():
    texts = map(translation_of, read_catalogue())
    assert [text for text in texts if re.search(r"[一-鿿][,:;?!()]", text)] == []


def test_a_gbk_console_has_every_character_of_the_catalogue():
    text = "".join(map(translation_of, read_catalogue()))
    assert text.encode("gbk", "replace").decode("gbk") == text


@pytest.mark.parametrize(
    ("locale", "options", "heading"),
    [("zh_CN.UTF-8", [], "用法"), ("zh_CN.UTF-8", ["--lang", "en"], "Usage"), ("C", ["--lang=zh"], "用法")],
)
def test_the_option_wins_over_the_locale(locale, options, heading):
    environment = os.environ | {"LC_ALL": locale, "PYTHONIOENCODING": "utf-8"}
    assert run_duipai("--help", *options, env=environment).stdout.startswith(heading)


@pytest.mark.parametrize("command", examples())
def test_help_is_chinese_and_fits_a_screen(command):
    text = run_duipai(*command.split(), "--help", "--lang", "zh", env=os.environ | {"COLUMNS": "80"}).stdout
    assert "显示本帮助" in text
    assert not re.search(r"Usage|Options|Commands|\b(the|required|default)\b", text)
    assert max(map(cell_len, text.splitlines())) < 80


@pytest.mark.parametrize(
    "arguments",
    ["--sede 1", "-n x", "-n", "--html=1", "a b", "judge", "export", "export x", "shrink x", "shrink .",
     "init --port 99999"],
)  # fmt: skip
def test_usage_errors_are_chinese(folder, arguments):
    done = run_duipai("--lang", "zh", *arguments.split())
    assert done.stderr.startswith("错误：")
    assert not re.search(r"\b(is|not|No|Did|Got|Missing|Invalid|Choose|requires)\b", done.stderr)


@pytest.mark.parametrize("width", range(12, 30))
def test_chinese_fills_its_lines_and_keeps_words_and_punctuation_whole(width):
    sentence = "请用 --checker 指定（默认按行比较），或者删掉行末的空格、换行。"
    lines = [line.plain.rstrip() for line in wrapped(Text(sentence), width).split()]
    assert "".join(lines).replace(" ", "") == sentence.replace(" ", "")
    assert any("--checker" in line for line in lines)
    assert all(width - len(" --checker") <= cell_len(line) <= width for line in lines[:-1])
    assert not any(line[0] in "，。、）" or line[-1] == "（" for line in lines)


def test_a_table_aligns_on_a_gbk_console(folder):
    write({"sol.py": SUM, "1.in": "1 2", "1.ans": "3", "很大的数据2.in": "2 2", "很大的数据2.ans": "5"})
    done = subprocess.run(
        [*DUIPAI, "judge", "sol.py", "--lang", "zh"],
        env=os.environ | {"PYTHONIOENCODING": "gbk"},
        capture_output=True,
        encoding="gbk",
        check=False,
    )
    assert "答案错误" in done.stdout
    assert "\\" not in done.stdout
    rows = re.findall(r"(?m)^((  \S+ +)(?:结果|AC|WA) .*?(?:内存|iB))", done.stdout)
    assert len(rows) == 3
    assert len({(cell_len(row), cell_len(name)) for row, name in rows}) == 1


def test_the_tester_keeps_the_words_that_scripts_read(folder):
    tester = [sys.executable, "-c", "from duipai.cli.tester import main; main()", "--lang", "zh"]
    solution = "print(3, file=open('output.txt', 'w'))"
    write({"sol.py": solution, "tests/01": "1 2", "tests/01.ans": "4"})
    assert "已写入" in subprocess.check_output([*tester, "-genini"], encoding="utf-8")
    done = subprocess.run([*tester, "sol.py"], capture_output=True, encoding="utf-8", check=False)
    assert done.stdout.startswith("Test  1: wrong answer  (wall ")
    assert "\nWrong answer\n" in done.stdout
