import csv
import io
from pathlib import Path

import pytest
from support import linux_only

from duipai.contests.results import ContestResult, Mark, TaskHeading, ranked
from duipai.grading.results import CaseResult
from duipai.model import Verdict
from duipai.report.contest import contest_report, saved_reports
from duipai.report.contest_data import contest_csv
from duipai.report.terminal import new_console

MARKUP = "<img src=x onerror=\"document.title='ran'\"></td><script>document.title='ran'</script>{{ 7*7 }}"


def result_with(*names, text="plain"):
    tests = (
        CaseResult("sum1", Verdict.AC, 1, cpu_seconds=0.012, peak_bytes=3 << 20),
        CaseResult(text, Verdict.WA, cpu_seconds=0.5, message=text),
    )
    half = Mark(50, Verdict.WA, tests, file=text, remarks=(text,), source=text)
    marks = {name: [half, Mark(0, Verdict.CE, compiler_message=text)] for name in names}
    tasks = (TaskHeading("求和", 100, 2), TaskHeading(text, 100, 2))
    return ContestResult(text, tasks, ranked(marks | {"absent": [Mark(), Mark(fault=text)]}), 1, 0, (text,))


def rows_of(result):
    return list(csv.reader(io.StringIO(contest_csv(result).decode("utf-8-sig"), newline="")))


def test_the_csv_is_utf8_with_a_bom():
    result = result_with('张三, "小张"')
    assert contest_csv(result).startswith(b"\xef\xbb\xbf")
    assert rows_of(result) == [
        ["Rank", "Contestant", "Total", "求和", "plain", "Remarks"],
        ["1", '张三, "小张"', "50", "50", "CE", "求和: plain"],
        ["2", "absent", "0", "No source", "?", ""],
    ]


def test_the_page_has_statistics_and_sources(folder):
    result = result_with("a", "b", text="int main() { return 1 < 2; }")
    assert result.statistics[0][:6] == (2, 50, 50, 0, 0, 0)
    assert [count for _name, count in result.statistics[0].passes] == [2, 0]
    assert (result.statistics[1].zero, result.statistics[1].not_compiled) == (0, 2)
    page = saved_reports(result, folder).reports[0].read_text("utf-8")
    assert page.count("<pre>int main() { return 1 &lt; 2; }</pre>") == 5  # two sources, and three messages


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\n=1", "＝1"])
def test_no_cell_is_a_formula(formula):
    headings, row, _absent = rows_of(result_with(formula, text=formula))
    assert {headings[4][0], row[1][0]} <= {"'", "\\"}


def test_student_numbers_stay_text():
    names = ["007", "3-1", "202401010203", "12", "GD-0012"]
    assert [row[1] for row in rows_of(result_with(*names))[1:6]] == [f"{n}\t" for n in names[:3]] + names[3:]


def test_the_terminal_obeys_no_name():
    console = new_console()
    with console.capture() as captured:
        console.print(contest_report(result_with("\x1b[2J[red]a", text="\x1b]0;x\x07")))
    assert "\x1b" not in captured.get()
    assert "\\x1b[2J[red]a" in captured.get()


def test_reports_are_updated_but_an_edited_one_is_left(folder):
    def saved(name):
        return [path.name for path in saved_reports(result_with(name), folder).reports]

    assert saved("a") == saved("b") == ["standings.html", "standings.csv"]
    assert b'"b"' in Path("standings.csv").read_bytes()
    Path("standings.csv").write_bytes(b"my own notes")
    assert saved("c") == saved("d") == ["standings.html", "standings-2.csv"]
    assert Path("standings.csv").read_bytes() == b"my own notes"


@linux_only
def test_a_report_is_not_written_through_a_link(folder):
    Path("standings.csv").symlink_to("elsewhere")
    saved_reports(result_with("a"), folder)
    assert not Path("elsewhere").exists()


def test_the_page_shows_text_as_text_and_needs_nothing_else(folder, browser):
    address = saved_reports(result_with(MARKUP, text=MARKUP), folder).reports[0].as_uri()
    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert (page.title(), len(requests)) == (MARKUP, 1)
    assert page.locator("img, script").count() == 0
    assert page.locator("#standings .name").all_inner_texts() == [MARKUP, "absent"]
    assert page.locator("pre").all_text_contents() == [MARKUP] * 3


def test_a_score_opens_its_tests_even_on_a_phone(folder, browser):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    page.goto(saved_reports(result_with("张三", "李四"), folder).reports[0].as_uri())
    row = page.locator("#c2 tbody tr").first
    assert not row.is_visible()
    page.locator("#standings tbody tr").nth(1).locator(".mark a").first.click()
    row.wait_for(timeout=5000)
    assert [text.strip() for text in row.locator("td").all_inner_texts()] == [
        "sum1",
        "Accepted",
        "12 ms",
        "3 MiB",
        "",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
