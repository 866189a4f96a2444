from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cpp, duipai_json, lay_out, write

import duipai
from duipai.comparing.difference import Difference
from duipai.report.page_diff import side_by_side
from duipai.report.pictures import RADIUS, draw_graph
from duipai.shapes.figures import Edge, Graph, Grid, Points, figures_in
from duipai.shapes.read import read_input
from duipai.shapes.syntax import parse_shape

pytestmark = pytest.mark.usefixtures("folder")
MARKUP = "</pre><img src=x onerror=alert(1)>"
PAIRS = "n: 1..9, m: 0..9\nrepeat m:\n    u: 1..n, v: 1..n"
TWO, THREE = range(1, 3), range(1, 4)
FIGURES = {
    "graph": (PAIRS, "3 1\n2 1", [Graph(THREE, [Edge(2, 1)])]),
    "dag": (f"{PAIRS}, w: 1..9\nwhere acyclic(u, v)", "2 1\n2 1 7", [Graph(TWO, [Edge(2, 1, "7")], True)]),
    "parents": ("n: 1..9\np[i = 2..n]: 1..i-1", "2\n1", [Graph(TWO, [Edge(1, 2)], rooted=True)]),
    "from zero": ("n: 1..9\np[i = 1..n-1]: 0..i-1", "2\n0", [Graph(range(2), [Edge(0, 1)], rooted=True)]),
    "managers": (
        "n: 1..9\np[i = 1..n]: 0..n\nwhere tree(i, p)",
        "2\n2 0",
        [Graph(TWO, [Edge(2, 1)], rooted=True)],
    ),
    "children": (
        "n: 1..9\nrepeat n:\n    l: 0..n, r: 0..n\nwhere children(l, r)",
        "2\n0 2\n0 0",
        [Graph(TWO, [Edge(1, 2, "r")], rooted=True)],
    ),
    "grids": (
        "T: 1..9\nrepeat T:\n    n: 1..9\n    repeat n:\n        s: [.#]{n}",
        "2\n1\n#\n2\n.#\n..",
        [Grid([["#"]]), Grid([[".", "#"], [".", "."]])],
    ),
    "points": ("n: 1..9\nrepeat n:\n    x: -9..9, y: 0..5", "1\n-1 2", [Points([(-1, 2)])]),
    "queries": ("n: 1..9\na[n]: 1..9\nrepeat 1:\n    l: 1..n, r: 1..n", "1\n5\n1 1", []),
    "items": ("n: 1..9\nrepeat n:\n    w: 1..9, v: 1..9", "1\n2 3", []),
    "words": ("n: 1..9\nrepeat n:\n    s: [a-z]{1..9}", "2\na\nbc", []),
    "triangle": ("n: 1..9\nrepeat i = 1..n:\n    a[i]: 0..9", "2\n1\n2 3", []),
}


@pytest.mark.parametrize(("text", "given", "figures"), FIGURES.values(), ids=FIGURES)
def test_only_what_the_shape_says_is_drawn(text, given, figures):
    shape = parse_shape(text, "input.shape")
    assert list(figures_in(shape, read_input(shape, given.encode()))) == figures


@given(st.integers(1, 40), st.lists(st.tuples(st.integers(0, 39), st.integers(0, 39)), max_size=20))
def test_vertices_never_overlap_and_no_edge_hides_another(size, pairs):
    drawing = draw_graph(Graph(range(size), [Edge(u % size, v % size) for u, v in pairs]))
    places = [at for at, _name in drawing.spots]
    assert (len(places), len({link.path for link in drawing.links})) == (size, len(pairs))
    assert all(abs(at - other) > 2 * RADIUS for k, at in enumerate(places) for other in places[:k])
    assert all(0 < at.real < drawing.size.real and 0 < at.imag < drawing.size.imag for at in places)


def test_a_late_difference_in_a_long_output_is_shown_with_its_neighbours():
    start = b"0 0\n" * 100_000
    expected, actual = start + b"1 234 5\n6\n", start + b"1 239 5\n6\n"
    rows, cut = side_by_side(expected, actual, Difference.at(expected, actual, *[len(start) + 4] * 2))
    [row] = [row for row in rows if row.differs]
    assert (row.expected, row.actual) == ((100_001, "1 ", "234", " 5"), (100_001, "1 ", "239", " 5"))
    assert (len(rows), cut) == (7, True)


def test_the_page_draws_marks_and_escapes(browser):
    body = f'int n, top = 2147483647;\nscanf("%d", &n);\ntop += n;\nprintf("{MARKUP} %d\\n", top);'
    generator = "import random\nn = random.randint(4, 9)\nprint(n)\n"
    generator += "for v in range(2, n + 1): print(random.randint(1, v - 1), v)"
    write({"gen.py": generator, "brute.py": "print(1)", "sol.cpp": cpp(body) + "// 中文"})
    Path("sol.cpp").write_bytes(Path("sol.cpp").read_text("utf-8").replace("\n", "\r\n").encode("gbk"))
    result = duipai.stress(html=True, no_shrink=True, seed=1, jobs=1)
    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(result.page.as_uri())
    size = int(result.failure.input.split()[0])
    assert page.locator("#input").inner_text() == result.failure.input.decode()
    assert (page.locator(".vertex").count(), page.locator(".edge").count()) == (size, size - 1)
    assert page.locator("mark").all_inner_texts() == ["1", "</pre><img"]
    assert page.locator(".found code").inner_text() == "top += n;"
    assert "overflow" in page.locator(".finding").inner_text()
    assert "// 中文" in page.inner_text("main")
    assert (page.locator("img").count(), requests) == (0, [result.page.as_uri()])


def test_a_crash_has_a_page_and_the_users_own_is_not_replaced():
    lay_out({"sol.cpp": cpp('fputs("oops", stderr); return 3;'), "big.in": "1\n1\n"})
    page = Path(duipai_json("shrink", "big.in", "--html", status=1)["html"])
    assert all(words in page.read_text("utf-8") for words in ("code 3", "oops"))
    page.write_text("my notes")
    assert duipai.shrink("big.in", html=True).page.name == "1-2.html"
    assert page.read_text() == "my notes"
