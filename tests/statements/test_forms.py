"""One statement in each of its forms."""

import re
from pathlib import Path

import pytest
from support import write

from duipai.errors import ConfigError
from duipai.statements.read import read_statement

pytestmark = pytest.mark.usefixtures("folder")

SHAPE = "n: 1..2e5\na[n]: 0..1e9\n"

PLAIN = """time limit per test: 1.5 seconds
memory limit per test: 64 megabytes
Add them up.
Input
The first line contains an integer {n} ({size}).
The second line contains {n} integers {list} ({item}).
Output
Print the sum.
Example
Input
2
3 4
Output
7
The two numbers are added to give this answer.
"""
TEX = {
    "n": "n",
    "size": r"1 \le n \le 2 \cdot 10^5",
    "list": r"a_1, \dots, a_n",
    "item": r"0 \le a_i \le 10^9",
}
FLAT = {"n": "n", "size": "1≤n≤2⋅105", "list": "a1,…,an", "item": "0≤ai≤109"}
KATEX = {
    "n": "\n𝑛\nn",
    "size": "\n1\n≤\n𝑛\n≤\n2\n⋅\n10\n5\n1≤n≤2⋅10 \n5\n ",
    "list": "\n𝑎\n1\n,\n…\n,\n𝑎\n𝑛\na \n1\n\u200b\n ,…,a \nn\n\u200b\n ",
    "item": "\n0\n≤\n𝑎\n𝑖\n≤\n10\n9\n0≤a \ni\n\u200b\n ≤10 \n9\n ",
}
PAGE = """<html><head><title>Input</title></head><body><nav>Problems</nav>
<p>Time Limit: 1500 ms / Memory Limit: 64 MiB</p><h3>Input</h3>
<p>The first line contains an integer {n} ({size}).<br>The second line contains {n} integers {list} ({item}).
<h3>Sample Input 1 <span class="btn">Copy</span></h3><pre><div>2</div><div>3 4</div></pre>
<h3>Sample Output 1</h3><pre>7</pre></body></html>"""
LATEX = r"""\begin{problem}{Sum}{standard input}{standard output}{1.5 seconds}{64 megabytes}
Add them up. % it is guaranteed that this is a comment
\InputFile
The first line contains an integer~$n$ ($1 \le n \le 200\,000$). The second line
contains $n$ integers $a_1, \dots, a_n$ ($0 \le a_i \le 10^9$).
\OutputFile
Print the sum.
\Example
\begin{example}
\exmp{2
3 4
}{7
}%
\end{example}
\end{problem}"""


def filled(text, formulas, wrapper="%s"):
    return text.format_map({key: wrapper.replace("%s", formula) for key, formula in formulas.items()})


def pdf(lines, pages=1):
    """A line is text in which ^x is a raised letter, and _x a lowered one."""

    def script(found):
        return f") Tj /F 7 Tf {4 if found[1] == '^' else -2} Ts ({found[2]}) Tj /F 10 Tf 0 Ts ("

    texts = (re.sub(r"([_^])(.)", script, re.sub("[()]", r"\\\g<0>", line)) for line in lines)
    drawn = "".join(f"BT /F 10 Tf 50 {750 - 14 * row} Td ({text}) Tj ET\n" for row, text in enumerate(texts))
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{'3 0 R ' * pages}]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F {font}>>>>>>",
        f"<</Length {len(drawn)}>>stream\n{drawn}endstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


SCRIPTS = {"n": "n", "size": "1 <= n <= 2*10^5", "list": "a_1, ..., a_n", "item": "0 <= a_i <= 10^9"}
FORMS = {
    "markdown.md": filled(PLAIN, TEX, "$%s$"),
    "codeforces.md": filled(PLAIN, TEX, "$$$%s$$$"),
    "flat.txt": filled(PLAIN, FLAT),
    "doubled.txt": filled(PLAIN, FLAT, "%s%s"),
    "mathjax.txt": filled(PLAIN, FLAT, "%s\n"),
    "katex.txt": filled(PLAIN, KATEX),
    "padded.txt": filled(PLAIN, KATEX).replace("\n", " \n"),
    "mac.txt": filled(PLAIN, KATEX).replace("\n", "\r"),
    "typed.txt": filled(PLAIN, SCRIPTS),
    "windows.txt": filled(PLAIN, FLAT).replace("\n", "\r\n").encode("utf-16"),
    "var.html": filled(PAGE, TEX, "<var>%s</var>"),
    "katex.html": filled(
        PAGE, TEX, '<span class="katex"><annotation>%s</annotation><span>junk</span></span>'
    ),
    "mathjax.html": filled(PAGE, TEX, '<span class="MathJax">junk</span><script type="math/tex">%s</script>'),
    "polygon.tex": LATEX,
    "printed.pdf": pdf(filled(PLAIN, SCRIPTS).splitlines()),
}


def read(name, content):
    write({name: content})
    return read_statement(Path(name))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_says_the_same(name):
    statement = read(name, FORMS[name])
    assert (statement.text, statement.unread) == (SHAPE, ())
    assert statement.samples == (("2\n3 4\n", "7\n"),)
    assert (statement.judged.seconds, statement.judged.memory_bytes) == (1.5, 64 << 20)


def test_chinese_in_gbk():
    text = "【输入格式】\n一行一个整数 n。\n【输入样例】\n5\n【输出样例】\n25\n"
    text += "【数据范围】\n对于 100% 的数据，1≤n≤109。"
    statement = read("题面.txt", f"时间限制：2 秒\n{text}".encode("gbk"))
    assert (statement.text, statement.unread, statement.judged.seconds) == ("n: 1..1e9\n", (), 2)


@pytest.mark.parametrize(
    ("sentence", "field", "value"),
    [
        ("The absolute or relative error may be at most $10^{-6}$.", "tolerance", 1e-6),
        ("与标准答案的误差不超过 $0.001$ 即可。", "tolerance", 0.001),
        ("Print it modulo $10^9+7$.", "tolerance", None),
        ("You may print each letter in any case.", "ignores_case", True),
        ("You can print any letter in any case.", "several_answers", None),
        ("If there are several answers, print any of them.", "several_answers", True),
        ("如有多解，输出任意一组即可。", "several_answers", True),
        ("If there are several answers, print the smallest.", "several_answers", None),
    ],
)
def test_how_outputs_are_judged(sentence, field, value):
    judged = read("statement.md", FORMS["markdown.md"].replace("Print the sum.", sentence)).judged
    found = getattr(judged, field)
    assert (bool(found) if value is True else found) == value


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", pdf([]), "No text"),
        ("broken.pdf", b"%PDF-1.4 and no more", "No text"),
        ("book.pdf", pdf(["A page"], pages=11), "more than 10 pages"),
        ("huge.md", b"x" * (129 << 10), "too large"),
    ],
    ids=["scan", "broken", "book", "huge"],
)
def test_what_is_no_statement_is_refused(name, content, reason):
    with pytest.raises(ConfigError, match=reason):
        read(name, content)
