"""Each wording is a line: what a statement says, a sample, and the shape. A slash ends a line."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from duipai.shapes.read import violation_of
from duipai.statements.read import read_statement

pytestmark = pytest.mark.usefixtures("folder")


def read(sample, **sections):
    parts = [f"## {title.title()}\n\n{text.replace(' / ', '\n\n')}\n" for title, text in sections.items()]
    example = f"```input1\n{sample.replace(' / ', '\n')}\n```\n```output1\n0\n```\n" if sample else ""
    Path("statement.md").write_text("\n".join(parts) + example, "utf-8")
    return read_statement(Path("statement.md"))


def lines_of(statement):
    return " / ".join(line.strip() for line in statement.text.splitlines())


ARRAY = r"$N$ / $A_1$ $A_2$ $\ldots$ $A_N$"
EDGES = r"$N$ $M$ / $u_1$ $v_1$ / $\vdots$ / $u_M$ $v_M$"

TEMPLATES = [
    (r"$N$ / $A_1A_2\ldots A_N$", r"$1 \le N \le 5$ / $1 \le A_i \le 3$", "2 / 12", "N: 1..5 / A: [123]{N}"),
    (r"$N$", r"$N$ is a $3$-digit positive integer.", "123", "N: 100..999"),
    (
        ARRAY,
        r"$2 \le N \le 5$ / $1 \le A_i \le 2$ / Each value from $1$ to $2$ appears in $A$ at least once.",
        "2 / 2 1",
        "N: 2..5 / A[N]: 1..2 / where covers(A, 1, 2)",
    ),
    (
        r"$N$ / $S_1$ / $\vdots$ / $S_N$",
        r"$1 \le N \le 5$ / $S_i$ is a string of length $N$ consisting of `.` and `#`. / $S_{1,1} = $ `.` / "
        r"There is at least one $(i,j)$ such that $S_{i,j} = $ `#`.",
        "2 / .# / ..",
        'N: 1..5 / repeat N: / S: [#.]{N} / where cell(S, 1, 1) = ".", count(S, "#") >= 1',
    ),
    (
        r"$N$ / $c_1$ $\ldots$ $c_N$",
        r"$1 \le N \le 5$ / $c_i$ is `A` or `B`.",
        "2 / AB",
        "N: 1..5 / c: [AB]{N}",
    ),
    (
        ARRAY,
        r"$2 \le N \le 5$ / $1 \le A_i \le 2$ / "
        r"For each $1 \le i \le 2$, there is $1 \le j \le N$ such that $A_j = i$.",
        "2 / 2 1",
        "N: 2..5 / A[N]: 1..2 / where covers(A, 1, 2)",
    ),
    (r"$A$ $B$", r"$1 \le A, B \le 2 \times 10^5$", "1 2", "A: 1..2e5, B: 1..2e5"),
    (r"$L$ $R$", r"$0 < L < R < 2^{10}$", "1 2", "L: 1..1022, R: L+1..1023"),
    (r"$X$", r"$|X| \leq 10^9+7$", "-5", "X: -1000000007..1000000007"),
    (r"$X$", r"$0 \le X < 998,244,353$", "5", "X: 0..998244352"),
    (r"$X$", r"$X$ is an integer between $2$ and $99$, inclusive.", "5", "X: 2..99"),
    (r"$H$ $W$", r"$1 \le H, W$ / $HW \le 500$", "2 2", "H: 1..500, W: 1..500 / where H*W <= 500"),
    (r"$N$ $M$", r"$2 \le N \le 9$ / $0 \le M \le \frac{N(N-1)}{2}$", "3 3", "N: 2..9, M: 0..N*(N-1)/2"),
    (r"$N$", r"$2 \le N \le 8$ / $N$ is even.", "4", "N: 2..8 / where N%2 = 0"),
    (r"$S$", r"$S$ is `on` or `off`.", "on", 'S: "on" | "off"'),
    (r"$S$", r"$1 \le |S| \le 9$ / $S$ consists of `0` and `1`.", "110", "S: [01]{1..9}"),
    (
        r"$S$",
        r"$S$ is a string of length between $2$ and $5$ consisting of digits and `?`.",
        "1?",
        "S: [0-9?]{2..5}",
    ),
    (ARRAY, r"$1 \le N \le 5$ / $0 \le A_i < i$", "2 / 0 1", "N: 1..5 / A[i = 1..N]: 0..i-1"),
    (
        ARRAY,
        r"$1 \le N \le 5$ / $A_i = -1$ or $1 \le A_i \le N$ / There is an $i$ such that $A_i = 1$.",
        "2 / -1 1",
        "N: 1..5 / A[N]: -1..N / where A != 0, count(A, 1) >= 1",
    ),
    (
        r"$S$",
        r"$S$ is a string of length $3$ consisting of digits. / The first character of $S$ is not `0`.",
        "100",
        'S: [0-9]{3} / where first(S) != "0"',
    ),
    (ARRAY, r"$1 \le N \le 5$ / $A_i \in \{-1, 1\}$", "2 / -1 1", "N: 1..5 / A[N]: -1 | 1"),
    (
        ARRAY,
        r"$1 \le N \le 5$ / $1 \le A_1 < A_2 < \dots < A_N \le 99$",
        "2 / 1 5",
        "N: 1..5 / A[N]: 1..99 / where increasing(A)",
    ),
    (
        ARRAY,
        r"$1 \le N \le 5$ / $A$ is a permutation of $(1, 2, \dots, N)$.",
        "2 / 2 1",
        "N: 1..5 / A[N]: 1..N / where distinct(A)",
    ),
    (
        ARRAY,
        r"$1 \le N \le 5$ / $1 \le A_i \le 9$ / $A_1 + A_2 + \dots + A_N \le 20$",
        "2 / 2 1",
        "N: 1..5 / A[N]: 1..9 / where sum(A) <= 20",
    ),
    (
        EDGES,
        r"$2 \le N \le 9$ / $1 \le M \le 9$ / $1 \le u_i, v_i \le N$ / The graph is simple and connected.",
        "2 1 / 1 2",
        "N: 2..9, M: 1..9 / repeat M: / u: 1..N, v: 1..N / where simple(u, v), connected(u, v, N)",
    ),
    (
        EDGES,
        r"$1 \le N, M \le 9$ / $1 \le u_i, v_i \le N$ / $(u_i, v_i) \neq (u_j, v_j)$ if $i \neq j$.",
        "2 1 / 1 2",
        "N: 1..9, M: 1..9 / repeat M: / u: 1..N, v: 1..N / where distinct(u, v)",
    ),
    (
        r"$H$ $W$ / $C_{1,1}C_{1,2}\ldots C_{1,W}$ / $\vdots$ / $C_{H,1}C_{H,2}\ldots C_{H,W}$",
        r"$1 \le H, W \le 9$ / $C_{i,j}$ is `.` or `#`.",
        "1 2 / .#",
        "H: 1..9, W: 1..9 / repeat H: / C: [#.]{W}",
    ),
    (
        r"$N$ / $A_{1,1}$ / $A_{2,1}$ $A_{2,2}$ / $\vdots$ / $A_{N,1}$ $\dots$ $A_{N,N}$",
        r"$1 \le N \le 9$ / $0 \le A_{i,j} \le 5$",
        "2 / 1 / 2 3",
        "N: 1..9 / repeat i = 1..N: / A[i]: 0..5",
    ),
    (
        r"$Q$ / $\text{query}_1$ / $\vdots$ / $\text{query}_Q$ / Each query has one of these forms: "
        r"/ $1$ $x$ / $2$",
        r"$1 \le Q \le 9$ / For a query of type $1$, $0 \le x \le 5$.",
        "2 / 1 4 / 2",
        "Q: 1..9 / repeat Q: / one of: / op: 1, x: 0..5 / op: 2",
    ),
    (
        r"$T$ / $\mathrm{case}_1$ / $\vdots$ / $\mathrm{case}_T$ / Each test case looks like this: / $S$",
        r"$1 \le T \le 9$ / $S$ consists of uppercase English letters. / $1 \le |S| \le 50$ / "
        r"The sum of $|S|$ over all test cases is at most $60$.",
        "1 / AB",
        "T: 1..9 / repeat T: / S: [A-Z]{1..50} / where sum(len(S)) <= 60",
    ),
]

PROSE = [
    (
        r"The first line has two integers $x_i$ ($1 \le x_i \le 9$), $y_i$ ($0 \le y_i \le 5$). / "
        r"The next line has two integers $x_i$ ($1 \le x_i \le 9$), $y_i$ ($0 \le y_i \le 5$).",
        "1 2 / 3 4",
        "x: 1..9, y: 0..5 / x_2: 1..9, y_2: 0..5",
    ),
    (
        r"The first line contains the number of test cases $t$ ($1 \le t \le 100$). / "
        r"The first line of each test case contains two integers $n$ and $k$ ($1 \le k \le n \le 1000$). / "
        r"The second line contains $n$ distinct integers $a_1, \ldots, a_n$ ($0 \le a_i \le 10^9$). / "
        r"It is guaranteed that the sum of $n$ over all test cases does not exceed $2000$.",
        "2 / 1 1 / 5 / 2 1 / 3 4",
        "t: 1..100 / repeat t: / n: 1..1000, k: 1..n / a[n]: 0..1e9 / where distinct(a) / "
        "where sum(n) <= 2000",
    ),
    (
        r"The first line has an integer $n$ ($2 \le n \le 99$). Each of the next $n-1$ lines has two "
        r"integers $a$ and $b$. It is guaranteed that these edges form a tree.",
        "3 / 1 2 / 3 2",
        "n: 2..99 / repeat n-1: / a: 1..n, b: 1..n / where tree(a, b)",
    ),
    (
        r"The first line contains $n$ and $m$ ($1 \le n, m \le 5$). Then $n$ lines follow, each containing "
        r"$m$ characters: `.` is grass, and `*` is a rock.",
        "1 2 / .*",
        "n: 1..5, m: 1..5 / repeat n: / s: [*.]{m}",
    ),
    (
        r"The only line has a string of length $n$ consisting of lowercase Latin letters ($1 \le n \le 7$).",
        "abc",
        "s: [a-z]{1..7}",
    ),
    (
        r"The first line has one integer $n$ ($1 \le n \le 9$). Then $n$ integers $h_i$ "
        r"($1 \le h_i \le 5$) follow.",
        "2 / 3 / 4",
        "n: 1..9 / repeat n: / h: 1..5",
    ),
    (
        r"The first line has an integer $q$ ($1 \le q \le 9$). The next $q$ lines describe the queries: / "
        r"`add x` ($1 \le x \le 5$) / `ask x` ($0 \le x \le 2$)",
        "2 / add 5 / ask 0",
        'q: 1..9 / repeat q: / one of: / op: "add", x: 1..5 / op: "ask", x_2: 0..2',
    ),
    (
        r"Line 1: an integer N (1 <= N <= 50,000) / Lines 2..N+1: one integer H (0 <= H <= 9)",
        "2 / 3 / 4",
        "N: 1..5e4 / repeat N: / H: 0..9",
    ),
]

CHINESE = [
    (r"一行一个整数 $n$。", r"$n\le 5$。 / $n\le 50$。 / $n\le 20$。", "2", "n: 1..50"),
    (r"一行两个整数 $l,r$，表示线段 $l\le x\le r$。", r"$1\le l\le r\le 9$。", "2 3", "l: 1..9, r: l..9"),
    (r"一行一个整数 $x$。", r"保证 $x$ 在 $8$ 位无符号整数范围内。", "1", "x: 0..255"),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个正整数，表示面额。 / 保证 $n$ 个硬币的总面额不超过 $50$。",
        r"$1\le n\le 9$。",
        "1 / 2",
        "n: 1..9 / a[n]: 1..50 / where sum(a) <= 50",
    ),
    (r"一行三个整数 $a,b,c$。", r"$1\le a$，$b$，$c\le 9$。", "1 2 3", "a: 1..9, b: 1..9, c: 1..9"),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个 $[1,50]$ 区间内的整数。",
        r"$1\le n\le 9$。",
        "1 / 2",
        "n: 1..9 / a[n]: 1..50",
    ),
    (
        r"第一行一个整数 $n$。 / 接下来每行一个数 $a_i$。",
        r"$1\le n,a_i\le 9$。",
        "2 / 1 / 2",
        "n: 1..9 / repeat n: / a: 1..9",
    ),
    (r"一行一个长度为 $1$ 到 $6$ 的大写字母串。", r"", "AB", "s: [A-Z]{1..6}"),
    (r"一行两个非负整数 $x,r$。", r"$x\le 9$，$0<r\le 9$。", "0 2", "x: 0..9, r: 1..9"),
    (
        r"第一行一个整数 $T$，表示数据组数。 / 每组数据一行一个整数 $n$。",
        r"$1\le T,n\le 9$，$1\le\sum n\le 20$。",
        "1 / 2",
        "T: 1..9 / repeat T: / n: 1..9 / where sum(n) <= 20",
    ),
    (
        r"一行一个字符串，字符集为小写字母。",
        r"对于所有数据，记 $K$ 为这个串的长度，$1\le K\le 500$。",
        "abc",
        "s: [a-z]{1..500}",
    ),
    (
        r"第一行两个整数 $n,q$。 / 接下来 $q$ 行，每行两个整数 $l,r$。",
        r"$1\le n,q\le 9$。",
        "3 1 / 2 3",
        "n: 1..9, q: 1..9 / repeat q: / l: 1..n, r: l..n",
    ),
    (
        r"第一行两个整数 $n,m$，表示课程数和询问数。 / 接下来 $m$ 行，每行一个整数 $x$，询问课程 $x$。",
        r"$1\le n,m\le 9$。",
        "3 1 / 2",
        "n: 1..9, m: 1..9 / repeat m: / x: 1..n",
    ),
    (
        r"第一行两个整数 $k,q$，表示颜色的数量和询问数。 / 第二行 $q$ 个整数，表示颜色的编号。",
        r"$1\le k,q\le 9$。",
        "3 2 / 0 2",
        "k: 1..9, q: 1..9 / a[q]: 0..k-1",
    ),
    (
        r"第一行一个整数 $n$。 / 第 $2$ 到第 $n$ 行，每行一个整数 $p_i$。",
        r"$2\le n\le 9$，$1\le p_i<i$。",
        "3 / 1 / 2",
        "n: 2..9 / repeat i = 2..n: / p: 1..i-1",
    ),
    (r"一行一个整数 $k$。", r"$1\le k\le 99$，$k\equiv 1\pmod 6$。", "7", "k: 1..99 / where k%6 = 1"),
    (r"一行两个整数 $n,mod$。", r"$2\le {n,mod}\le 9$。", "2 3", "n: 2..9, mod: 2..9"),
    (
        r"两行，每行一个字符串，分别是 $S,T$。",
        r"$1\le len(S),len(T)\le 9$。 / 小明只认识小写字母。",
        "ab / ba",
        "S: [a-z]{1..9} / T: [a-z]{1..9}",
    ),
    (
        r"第一行一个整数 $n$。 / 接下来 $2\times n$ 行： / "
        r"第 $2i$ 行一个整数 $a$。 / 第 $2i+1$ 行两个整数 $b,c$。",
        r"$1\le n,a,b,c\le 9$。",
        "2 / 1 / 2 3 / 4 / 5 6",
        "n: 1..9 / repeat n: / a: 1..9 / b: 1..9, c: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $a_i$。 / "
        r"第三行 $n$ 个整数 $b_i$。 / 每个数字的范围在 $0$ 到 $50$ 之间。",
        r"$1\le n\le 9$。",
        "1 / 2 / 3",
        "n: 1..9 / a[n]: 0..50 / b[n]: 0..50",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个数。",
        r"对于所有数据，$1\le n\le 9$，所有数为正整数且小于 $100$。",
        "1 / 2",
        "n: 1..9 / a[n]: 1..99",
    ),
    (
        r"有多组数据，每组数据一行一个整数 $k$。",
        r"对于所有数据，$1\le k\le 9$，数据组数不超过 $5$。",
        "1 / 2",
        "repeat 1..5: / k: 1..9",
    ),
    (
        r"第一行一个整数 $T$，表示数据组数。 / 接下来 $T$ 行，每行一个整数 $n$。",
        r"设 $S$ 为所有数据中 $n$ 的和。 / 对于所有数据，$1\le T,n\le 9$，$S\le 20$。",
        "1 / 2",
        "T: 1..9 / repeat T: / n: 1..9 / where sum(n) <= 20",
    ),
    (
        r"第一行一个整数 $q$。 / 接下来 $q$ 行，每行一个操作。 / "
        r"操作 $1$：加入 $x$ 个 $y$。 / 操作 $2$：取出 $z$ 个。",
        r"$1\le q,x,y,z\le 9$。",
        "2 / 1 2 3 / 2 1",
        "q: 1..9 / repeat q: / one of: / op: 1, x: 1..9, y: 1..9 / op: 2, z: 1..9",
    ),
    (
        r"第一行两个整数 $m,q$。 / 接下来 $m$ 行，每行形如 `1 x` 或 `2 y z`。 / "
        r"接下来 $q$ 行，每行一个整数 $t$。",
        r"$1\le m,q,x,y,z,t\le 9$。",
        "2 1 / 1 2 / 2 1 1 / 5",
        "m: 1..9, q: 1..9 / repeat m: / one of: / op: 1, x: 1..9 / "
        "op: 2, y: 1..9, z: 1..9 / repeat q: / t: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $p_i$。",
        r"$2\le n\le 9$，$1\le p_i\le n$。 / 保证没有人选自己，也就是说 $p_i\ne i$。",
        "2 / 2 1",
        "n: 2..9 / p[i = 1..n]: 1..n / where p != i",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数，$0$ 为水，$1$ 为沙，$2$ 为草。",
        r"$1\le n\le 9$。",
        "2 / 0 1",
        "n: 1..9 / a[n]: 0 | 1 | 2",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个正整数，表示重量。 / 第三行 $n$ 个正整数，表示价格。",
        r"对于 $100\%$ 的数据，$n \le 9$，重量不超过 $50$，$1 \le$ 价格 $\le 70$。",
        "2 / 1 2 / 3 4",
        "n: 1..9 / a[n]: 1..50 / a_2[n]: 1..70",
    ),
    (
        r"第一行两个整数 $n,m$。 / 下面 $n$ 行 $m$ 列，是一个表格。",
        r"1<=n<=1000 1<=m<=100 / 对于全部数据，每格的数都是 $[0, 9]$ 以内的整数。",
        "1 2 / 3 4",
        "n: 1..1000, m: 1..100 / repeat n: / a[m]: 0..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行一个 $n$ 位整数。",
        r"对于 $\frac{1}{2}$ 的数据，$n \le 5$。 / 对于全部数据，$1 \le n \le 99$。",
        "2 / 10",
        "n: 1..99 / s: [0-9]{n} / where integer(s)",
    ),
    (
        r"第一行一个整数 $n$。 / 接下来一个 $n\times n$ 的矩阵。",
        r"对于所有数据，$1\le n\le 9$，$0\le a_{i,j}\le 5$。",
        "2 / 1 2 / 3 4",
        "n: 1..9 / repeat n: / a[n]: 0..5",
    ),
    (
        r"第一行一个整数 $q$。 / 接下来 $q$ 行，每行第一个整数 $t$："
        r"若 $t=1$，接下来两个整数 $l,r$；若 $t=2$，接下来一个整数 $x$。",
        r"对于所有数据，$1\le q\le 9$，$1\le l\le r\le 5$，$x\in(0,3]$。",
        "2 / 1 2 3 / 2 1",
        "q: 1..9 / repeat q: / one of: / op: 1, l: 1..5, r: l..5 / op: 2, x: 1..3",
    ),
    (
        r"第一行两个正整数 $n,m$。 / 接下来 $m$ 行，每行两个整数 $u,v$。",
        r"对于 $30\%$ 的数据，$n \le 5$。 / "
        r"对于 $100\%$ 的数据，$n,m \le 10^5$，$1 \le u,v \le n$，没有重边和自环。",
        "2 1 / 1 2",
        "n: 1..1e5, m: 1..1e5 / repeat m: / u: 1..n, v: 1..n / where simple(u, v)",
    ),
    (
        r"第一行一个正整数 $n$。 / 第二行 $n$ 个非负整数，表示各个数。",
        "|测试点|$n\\le$|$a_i$|\n|-|-|-|\n|$1$|$10$|$\\le 10^9$|\n|$2$|$500$|$\\le 3$|",
        "2 / 0 3",
        "n: 1..500 / a[n]: 0..1e9",
    ),
    (
        r"第一行一个整数 $T$，表示数据组数。 / "
        r"对于每组数据，第一行一个整数 $n$，第二行一个长度为 $n$ 的 01 串 $s$。",
        r"对于所有数据，$1\le T\le 10$，$1\le n$；$\sum n\le 10^6$。",
        "1 / 2 / 10",
        "T: 1..10 / repeat T: / n: 1..1e6 / s: [01]{n} / where sum(n) <= 1e6",
    ),
    (
        r"第一行一个整数 $n$。 / 第 $2$ 到第 $n+1$ 行，每行一个实数 $x_i$。",
        r"对于全部数据，$n\in[1,10)$，$|x_i|\le 5$，小数点后最多有 $3$ 位。",
        "1 / 0.5",
        "n: 1..9 / repeat n: / x: -5..5 with 3 decimals",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数。两个数之间用一个空格隔开，每个数都在 $3$ ∼ $8$ 之间。",
        r"$1\le n\le 9$。",
        "2 / 3 4",
        "n: 1..9 / a[n]: 3..8",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $c_i$，都在范围 $[2,n]$ 之内。",
        r"子任务|$n$|分值 / :-:|:-:|:-: / $1$|$2\le n\le 4$|$40$ / $2$|$2\le n\le 70$|$60$",
        "2 / 2 2",
        "n: 2..70 / c[n]: 2..n",
    ),
    (
        r"文件tea.in只有一行，两个正整数，第一个数是杯数p，第二个数是壶数q。",
        r"对于所有数据，$p\le 9$，$q\le 5$。 / $\textsf A$：保证 $p=q$。",
        "2 2",
        "p: 1..9, q: 1..5",
    ),
    (
        r"一行四个整数，依次是 $x_A,x_B,x_1,x_2$。",
        r"对于所有数据，$0\le x_A,x_B\le 5$，$1\le x_1,x_2\le 9$。",
        "0 1 2 3",
        "xA: 0..5, xB: 0..5, x1: 1..9, x2: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n-1$ 个整数，第 $i$ 个是 $p_{i+1}$。",
        r"对于所有数据，$2\le n\le 9$。对任意 $i=1,2,\dots,n-1$，$1\le p_{i+1}\le i$。",
        "3 / 1 2",
        "n: 2..9 / p[i = 2..n]: 1..i-1",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $h_i$。",
        r"对于所有数据，$1\le n\le 9$，$h_i=0$ 或 $1\le h_i\le 50$，$h_i>h_{i+1}$。",
        "2 / 7 0",
        "n: 1..9 / h[n]: 0..50 / where descending(h), distinct(h)",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数。$0$ 表示灯灭，$1$ 表示灯亮。",
        r"数据范围：$1\le n\le 9$。 / Translated by a friend",
        "2 / 1 0",
        "n: 1..9 / a[n]: 0 | 1",
    ),
    (
        r"第一行两个整数 $n,m$。 / 接下来 $m$ 行，每行两个整数 $a,b$。表示一条边。保证边不重复。",
        r"对于所有数据，$2\le n,m\le 9$。",
        "3 2 / 1 2 / 2 3",
        "n: 2..9, m: 2..9 / repeat m: / a: 1..n, b: 1..n / where simple(a, b)",
    ),
    (
        r"一行一个字符串 $s$。",
        r"对于所有数据，$1\le |s|\le 9$，该字符串的每一位只可能是 `U`、`D`。",
        "UU",
        "s: [DU]{1..9}",
    ),
    (
        r"第一行一个整数 $n$。 / 接下来是 $n\times n$ 的方阵。",
        r"$1\le n\le 9$，$0\le a_{i,j}\le 5$。",
        "2 / 1 2 / 3 4",
        "n: 1..9 / repeat n: / a[n]: 0..5",
    ),
    (
        r"第一行一个整数 $T$，表示数据组数。 / 每组第一行两个整数 $n,m$，接下来 $m$ 行，每行两个整数 $u,v$。",
        r"$1\le T\le 5$，$2\le n,m\le 9$，$1\le u,v\le n$。 / 保证两座城市之间至多有一条路。 / "
        r"保证城市互相连通。 / 保证所有数据的 $n,m$ 各自的总和不超过 $20$。",
        "1 / 3 2 / 1 2 / 2 3",
        "T: 1..5 / repeat T: / n: 2..9, m: 2..9 / repeat m: / u: 1..n, v: 1..n / "
        "where simple(u, v), connected(u, v, n) / where sum(n) <= 20, sum(m) <= 20",
    ),
]

# These leave something unread or to a guess.
DOUBTFUL = [
    (r"有多组数据。 / 一行一个整数 $n$。", r"$1\le n\le 9$。", "2", "n: 1..9"),
    (
        r"第一行两个整数 $n,m$。 / 接下来 $n$ 行，每行 $m$ 个整数 $a$。",
        r"$1\le a\le 9$。 / 子任务 1：$n\le 1$，$m\le 99$。 / 子任务 2：$n\le 9$，$m\le 9$。",
        "1 1 / 2",
        "n: 1..9, m: 1..99 / repeat n: / a[m]: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $d_i$。",
        r"$1\le n,d_i\le 9$。 / 保证 $d_{i+1}$ 能被 $d_i$ 整除。",
        "2 / 2 4",
        "n: 1..9 / d[n]: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 对整数 $x_i,y_i$。",
        r"$1\le n,x_i\le 9$。",
        "2 / 1 2 3 4",
        "n: 1..9 / x[2*n]: 1..9",
    ),
    (r"一行两个整数 $n,q$。", r"$1\le n,m\le 9$。", "2 3", "n: 1..9, q: 1..9"),
    (r"一行两个整数 $c,n$，分别表示测试点编号和人数。", r"$1\le n\le 9$。", "0 3", "c: 0..0, n: 1..9"),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数 $a_i$。",
        r"$1\le n,a_i\le 9$。 / 保证 $a$ 的下标在 $[1,n]$ 内。",
        "2 / 2 3",
        "n: 1..9 / a[n]: 1..9",
    ),
    (
        r"每行两个整数 $a,b$，读到文件结束为止。",
        r"$1\le a,b\le 9$。",
        "1 2 / 3 4",
        "repeat 1..100: / a: 1..9, b: 1..9",
    ),
    (
        r"有多组数据。每组第一行两个整数 $n,k$，第二行 $n$ 个整数 $a_i$。最后一行两个 $0$ 表示输入结束。",
        r"$1\le n,k,a_i\le 9$。",
        "2 1 / 3 4 / 0 0",
        "repeat 1..100 until 0 0: / n: 1..9, k: 1..9 / a[n]: 1..9",
    ),
    (
        r"第一行一个整数 $n$。 / 之后每行一个整数 $c$，以 `END` 结束。",
        r"$1\le c\le n\le 9$。",
        "5 / 3 / 4 / END",
        'n: 1..9 / repeat 1..100 until "END": / c: 1..n',
    ),
    (
        r"第一行两个整数 $n,w_0$。 / 第二行 $n$ 个整数 $w$。",
        r"$1\le n\le 9$，$-5\le w\le 5$。",
        "2 1 / 2 3",
        "n: 1..9, w0: -5..5 / w[n]: -5..5",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n-1$ 个正整数，依次是根以外各点的父亲。",
        r"$2\le n\le 9$。",
        "3 / 1 2",
        "n: 2..9 / a[i = 1..n-1]: 1..i",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行一个 01 串 $t$。",
        r"$1\le n\le 9$。",
        "3 / 010",
        "n: 1..9 / t: [01]{n}",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数，按到达的顺序排列。",
        r"$1\le n\le 9$，$1\le a_i\le 50$。",
        "2 / 1 2",
        "n: 1..9 / a[n]: 1..50",
    ),
    (
        r"第一行一个整数 $n$。 / 第二行 $n$ 个整数，$0$ 表示空地，$1$ 表示家，其他数表示商店。",
        r"$1\le n\le 9$。",
        "2 / 1 0",
        "n: 1..9 / a[n]: 0..100",
    ),
]


@pytest.mark.parametrize(("template", "constraints", "sample", "shape"), TEMPLATES)
def test_templates(template, constraints, sample, shape):
    statement = read(sample, constraints=constraints, input=template)
    assert (lines_of(statement), statement.unread) == (shape, ())


@pytest.mark.parametrize(("prose", "sample", "shape"), PROSE)
def test_prose(prose, sample, shape):
    statement = read(sample, input=prose)
    assert (lines_of(statement), statement.unread) == (shape, ())


@pytest.mark.parametrize(("prose", "limits", "sample", "shape"), CHINESE)
def test_chinese(prose, limits, sample, shape):
    statement = read(sample, 输入格式=prose, 提示=limits)
    assert (lines_of(statement), statement.unread) == (shape, ())


@pytest.mark.parametrize(("prose", "limits", "sample", "shape"), DOUBTFUL)
def test_chinese_with_doubts(prose, limits, sample, shape):
    statement = read(sample, 输入格式=prose, 提示=limits)
    assert lines_of(statement) == shape
    assert statement.unread


def test_a_limit_on_the_answer_bounds_no_value():
    statement = read("5", 输入格式="一个正整数 $n$。", 提示="$n$ 很大，答案不超过 $999$。")
    assert "The upper bound of n is a guess." in statement.unread


def test_a_pointer_to_a_file_is_no_sample():
    assert read("见 tea/tea3.in。", 输入格式="一个整数 $n$。").samples == ()


@pytest.mark.parametrize(
    "sentence",
    [
        "The numbers can be split into two equal halves.",
        "N is not a prime.",
        "If N = 3, then A_i ≤ 2.",
        "A_i ≤ 5 for some i.",
        "A_i ≤ f(N)",
        "A_i ≤ 2, 500",
        "A_i ≥ 2",  # the sample says otherwise
    ],
)
def test_what_is_not_in_the_shape_is_listed(sentence):
    statement = read("3 / 1 2 2", constraints=f"1 ≤ N ≤ 5 / 1 ≤ A_i ≤ 9 / {sentence}", input=ARRAY)
    assert lines_of(statement) == "N: 1..5 / A[N]: 1..9"
    assert [text.replace(" ", "") for text in statement.unread] == [sentence.replace(" ", "")]


@pytest.mark.parametrize(
    ("part", "sentence"),
    [
        ("statement", "It is guaranteed that a winner exists."),
        ("input", "No three of them are equal."),
        ("提示", "数据保证有解。"),
    ],
)
def test_a_promise_is_listed_wherever_it_stands(part, sentence):
    parts = {"statement": "", "input": r"The only line has three integers $a, b, c$ ($1 \le a, b, c \le 9$)."}
    assert read("1 2 3", **parts | {part: f"{parts.get(part, '')} {sentence}"}).unread == (sentence,)


def test_a_bound_on_part_of_a_list_is_listed():
    limits = "1 ≤ N ≤ 5 / 1 ≤ A_i ≤ 9 (1 ≤ i ≤ N) / A_i ≤ 2 (2 ≤ i ≤ N)"
    assert read("3 / 1 2 2", constraints=limits, input=ARRAY).unread == ("A_i ≤ 2 (2 ≤ i ≤ N)",)


def test_guesses_are_listed_and_cover_the_samples():
    statement = read("2 / 7 4000", constraints=r"$N \le 5$", input=ARRAY)
    assert lines_of(statement) == "N: 1..5 / A[N]: 1..1e4"
    assert statement.unread == ("The lower bound of A is a guess.", "The upper bound of A is a guess.")


def test_a_layout_needs_a_sample():
    assert read("", constraints=r"$1 \le N \le 5$", input="$N$").unread == (
        "No sample confirms the layout of the input.",
    )
    assert not read("1 2", constraints=r"$1 \le N \le 5$", input="$N$").shape


SIZE = r"The first line has an integer $n$ ($2 \le n \le 9$). "
LIST = (SIZE + r"The second line has $n$ integers $a_1, \ldots, a_n$ ($1 \le a_i \le 9$).", "3 / 1 2 3")
PAIR = (r"The only line has two integers $a$ and $b$ ($1 \le a, b \le 9$).", "2 3")
TEXT = (r"The only line has a string $s$ ($2 \le |s| \le 8$) consisting of `(` and `)`.", "(())")
ROADS = (
    r"The first line has two integers $n$ and $m$ ($2 \le n, m \le 9$). "
    r"Each of the next $m$ lines has two integers $u$ and $v$ ($1 \le u, v \le n$).",
    "3 2 / 1 2 / 3 2",
)


def told(story, problem):
    return read(problem[1], statement=story, input=problem[0])


@pytest.mark.parametrize(
    ("story", "problem", "ending"),
    [
        ("You are given a permutation.", LIST, "a[n]: 1..n / where distinct(a)"),
        ("There are $n$ towers. All heights are different.", LIST, "where distinct(a)"),
        ("Ann keeps a strictly increasing sequence $a$.", LIST, "where increasing(a)"),
        ("小明有 $n$ 张卡片，$a_i$ 互不相同。", LIST, "where distinct(a)"),
        ("Bob wrote a correct bracket sequence $s$.", TEXT, 'where balanced(s, "(", ")")'),
        ("Print $a$ squared modulo the prime $b$.", PAIR, "where prime(b)"),
        ("Ann knows a prime $b$ and a number $a$.", PAIR, "where prime(b)"),
        ("Two friends live in houses $a$ and $b$ ($a < b$).", PAIR, "b: a+1..9"),
        ("You are given a map with no multiple roads.", ROADS, "where simple(u, v)"),
    ],
)
def test_what_only_the_story_says_is_read(story, problem, ending):
    statement = told(story, problem)
    assert lines_of(statement).endswith(ending)
    assert not statement.unread


@pytest.mark.parametrize(
    ("story", "problem"),
    [
        ("The answer always exists.", PAIR),
        ("题目一定有解。", PAIR),
        ("No two towers have the same height.", LIST),
        ("The roads of the country form a tree.", ROADS),
        ("The fence is a convex polygon.", ROADS),
    ],
)
def test_what_only_the_story_says_is_otherwise_listed(story, problem):
    assert told(story, problem).unread == (story,)


@pytest.mark.parametrize(
    "story",
    [
        "Find the longest part in which all numbers are different.",
        "An array is good if its numbers are distinct.",
        "It can be shown that the answer always exists.",
        "求有多少个区间里的数互不相同。",
        "You are given a decreasing sequence $a$.",  # the sample says otherwise
    ],
)
def test_tasks_definitions_and_refuted_claims_are_passed_over(story):
    statement = told(story, LIST)
    assert (lines_of(statement), statement.unread) == ("n: 2..9 / a[n]: 1..9", ())


ROW = (r"第一行一个整数 $n$（$2\le n\le 9$）。 / 第二行 $n$ 个整数，表示各箱的重量。", "3 / 1 0 1")
SPANS = (
    r"第一行一个整数 $n$（$2\le n\le 9$）。 / 之后 $n$ 行，每行两个整数 $x,y$（$1\le x,y\le 99$）。",
    "2 / 1 2 / 3 4",
)
ASKED = (
    r"第一行两个整数 $n,q$。 / 第二行 $n$ 个整数 $a_{1\dots n}$。 / 之后 $q$ 行，每行两个整数 $x,y$。 / "
    r"$1\le n,q,a_i\le 9$。",
    "3 1 / 5 6 7 / 2 3",
)
ARCS = (
    r"第一行两个整数 $n,m$（$2\le n,m\le 9$）。 / 之后 $m$ 行，每行两个整数 $a,b$，表示一条单向航线。 / "
    r"最后一行两个整数 $c,d$。 / $1\le d\le 9$。",
    "3 2 / 1 2 / 2 3 / 1 3",
)
FROM = "飞机从城市 $c$ 起飞。"
WORD = ("一行，是小明写下的内容。", "abc")
TWO = (r"一行两个正整数 $a,b$。", "2 3")


@pytest.mark.parametrize(
    ("problem", "notes", "part"),
    [
        (ASKED, "每次要算区间 $[x,y]$。", "x: 1..n, y: x..n"),
        (ASKED, "每次对调第 $x$ 个数和第 $y$ 个数。", "x: 1..n, y: 1..n"),
        (ARCS, FROM, "a: 1..n, b: 1..n / c: 1..n"),
        (ARCS, FROM + "保证存在一条从 $1$ 到 $n$ 的路径。", "reachable(a, b, 1, n)"),
        (ARCS, FROM + "保证两个城市之间，至多存在一条道路。", "where distinct(a, b)"),
        (ARCS, FROM + "不保证无自环。", "b: 1..n / c"),
        (SPANS, "每天是一个区间 $[x,y]$。", "y: x..99"),
        (SPANS, "保证这 $2n$ 个数两两不同。", "unique(x, y)"),
        (SPANS, "保证没有两棵树的坐标相同。", "distinct(x, y)"),
        (
            WORD,
            r"约定 $|s|$ 表示长度。 / 保证只会出现 `a`、`b`、`c` 三种字符，长度不超过 $9$。",
            "[abc]{1..9}",
        ),
        (TWO, r"在 $100\%$ 的数据中，$a,b\le 12,345$。 / 测试点 $1\sim 3, a\le 5$。", "a: 1..12345"),
        (SPANS, "保证所有 $x$ 坐标互不相同。", "distinct(x)"),
        ((SPANS[0] + "分别表示开始时间和结束时间。", SPANS[1]), "", "y: x..99"),
        (ROW, r"保证所有的数据都是非负整数，总重量不超过 $50$。", "a[n]: 0..50 / where sum(a) <= 50"),
        (ROW, "保证其他输入数据在 $0$ 到 $7$ 之间。", "a[n]: 0..7"),
        (ROW, "保证所有数都在 `int` 范围内。", "a[n]: -2147483648..2147483647"),
        ((ROW[0] + "这些数非 $0$ 即 $1$。", ROW[1]), "", "a[n]: 0 | 1"),
        ((ROW[0], "3 / 101"), "保证字符串只含 `0` 和 `1`。", "[01]{n}"),
        (WORD, "保证字符串由不超过 $20$ 个小写字母组成。", "s: [a-z]{1..20}"),
        (TWO, r"令 $m=\max(a,b)$。 / 对于所有数据，$m\le 50$。", "a: 1..50, b: 1..50"),
        (TWO, r"模数是 $P=10007$。 / 对于所有数据，$a,b<P$。", "a: 1..10006, b: 1..10006"),
        (TWO, r"对于所有数据，$a,b\le$ $50$。 / 答对得 $100$ 分。", "a: 1..50, b: 1..50"),
        (TWO, "对于所有数据，$a,b\\le\n50$。", "a: 1..50, b: 1..50"),
        (TWO, r"Subtask 1：$a,b\le 5$。 / Subtask 2：$a,b\le 50$。", "a: 1..50, b: 1..50"),
        (TWO, r"$a,b\le 50$。 / ### 输入说明 / 小明买了 $2$ 本书。", "a: 1..50, b: 1..50"),
        ((r"一个整数 $n$（$2\le n\le 9$），表示元素数量。", "3"), "", "n: 2..9"),
        ((r"一个偶正整数 $n$（$2\le n\le 8$）。", "4"), "", "n%2 = 0"),
        ((r"一行 $3$ 个字符，`a` 是草，`b` 是水，`c` 是山。", "aab"), "", "[abc]{3}"),
        (
            (r"一个整数 $N$。 / 之后 $n$ 行：``A x0`` 是加，``B x0`` 是减。", "2 / A 1 / B 2"),
            r"$1\le N,x_0\le 9$。",
            'op: "B"',
        ),
    ],
)
def test_what_goes_without_saying(problem, notes, part):
    statement = read(problem[1], 输入格式=problem[0], 提示=notes)
    assert part in lines_of(statement)
    assert not statement.unread
    assert "prime" not in statement.text


def test_a_range_may_be_reversed_if_the_statement_says_so():
    statement = read(SPANS[1], 题目描述="每天是一个区间 $[x,y]$，若 $x>y$ 则对调。", 输入格式=SPANS[0])
    assert lines_of(statement).endswith("y: 1..99")


def test_edges_that_point_from_the_parent_are_listed():
    prose = r"一个整数 $n$（$2\le n\le 9$）。 / 之后 $n-1$ 行，每行两个整数 $u,v$，$u$ 是 $v$ 的父亲。"
    [sentence] = read("3 / 1 2 / 1 3", 题目描述="有一棵树。", 输入格式=prose).unread
    assert "父亲" in sentence


def test_a_promise_after_an_explanation_is_listed():
    notes = r"样例一解释： / 走两步。 / 对于 $100\%$ 的数据，$a,b\le 9$。 / 数据保证能走到终点。"
    assert read(TWO[1], 输入格式=TWO[0], 提示=notes).unread == ("数据保证能走到终点。",)


def test_a_duration_is_guessed_to_be_positive():
    statement = read("5 2 3", 输入格式="三个整数 $n,p,t$。", 提示=r"$1\le p\le n\le 9$，$1\le p+t-1\le n$。")
    assert "t: 1..n+1-p" in statement.text
    assert statement.unread == ("The lower bound of t is a guess.",)


PIECES = [piece for case in (*TEMPLATES, *PROSE, *CHINESE) for text in case[:-2] for piece in text.split(" ")]


@settings(max_examples=120, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([*TEMPLATES, *CHINESE]), st.data())
def test_a_garbled_statement_gives_no_shape_or_one_that_fits(case, data):
    def garbled(text):
        words = text.split(" ")
        at = data.draw(st.integers(0, len(words)))
        words[at : at + data.draw(st.integers(0, 1))] = data.draw(
            st.lists(st.sampled_from(PIECES), max_size=3)
        )
        return " ".join(words)

    statement = read(case[2], constraints=garbled(case[1]), input=garbled(case[0]))
    assert not statement.shape or not violation_of(statement.shape, case[2].replace(" / ", "\n").encode())
