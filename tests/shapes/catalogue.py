"""Shapes as a user would write them, which between them use every part of the language."""

_CATALOGUE = r"""
== ranges
n: 1..1e5, q: 1..1e5
a[n]: -1e9..1e9
repeat q:
    l: 1..n, r: l..n
== permutation
n: 1..1e5, k: 1..n
p[n]: 1..n
where distinct(p)
== sorted
n: 2..1000
a[n]: 0..1e18
where increasing(a)
b[n]: 1..9
where descending(b)
== disjoint
n: 1..100
repeat n:
    l: 1..500, r: 1..500
where increasing(l, r)
== points
n: 3..400
repeat n:
    x: -10..10, y: -10..10
where distinct(x, y)
== reals
n: 1..50
repeat n:
    x: -1.50..1.50, p: 0..1 with 3 decimals
== strings
s: [a-z]{1..2000}
t: [a-c]{1..len(s)}
w[1..5]: [A-Z\-]{2..4}
b: "yes" | "no"
== brackets
n: 2..1000
s: [()]{n}
where balanced(s, "(", ")")
== expression
s: [1-9+*]{1..99}
where apart(s, "+*", "+*"), first(s) = "1", last(s) = "1"
== maze
n: 3..50, m: 4..50
repeat n:
    s: [.#ST]{m}
where border(s, "#"), count(s, "S") = 1, count(s, "T") = 1
== start
n: 1..50, m: 1..50
repeat n:
    s: [.#]{m}
x: 1..n, y: 1..m
where cell(s, x, y) = "."
== area
n: 1..1e4, m: 1..1e4
where n*m <= 1e4
repeat n:
    a[m]: 0 | 1
== matrix
n: 2..50
repeat n:
    d[n]: 0..99
where symmetric(d), diagonal(d, 0), count(d, 0) = n
== triangle
n: 1..50
repeat i = 1..n:
    a[i]: 0..99
== tree
n: 1..1e5
repeat n-1:
    u: 1..n, v: 1..n, w: 1..1e4
where tree(u, v)
== parents
n: 1..1e5
p[i = 2..n]: 1..i-1
== managers
n: 1..1e4
p[i = 1..n]: 0..n
where tree(i, p), count(p, 0) = 1
== binary
n: 1..1e4
repeat n:
    l: 0..n, r: 0..n
where children(l, r)
== graph
n: 2..1000, m: 1..5000
repeat m:
    u: 1..n, v: 1..n
where simple(u, v), connected(u, v, n)
== dag
n: 2..1000, m: 0..5000
repeat m:
    u: 0..n-1, v: 0..n-1
where acyclic(u, v), distinct(u, v)
== ordered
n: 2..50, m: 1..n*(n-1)/2
repeat m:
    u: 1..n-1, v: u+1..n
where simple(u, v), reachable(u, v, 1, n)
== forest
n: 1..1000, m: 0..1000
repeat m:
    u: 1..n, v: 1..n
where forest(u, v)
== queries
n: 1..99, q: 1..99
a[n]: 1..1e9
x[q]: 1..1e9
where among(x, a)
k: 1..1e12
where k <= sum(a)
== operations
n: 1..1e4, q: 1..1e4
repeat q:
    one of:
        op: 1 | 2, l: 1..n, r: l..n, x: 0..1e6
        op: 3, l: 1..n, r: 1..n
    where l != r
== stack
q: 1..1e4
repeat q:
    one of:
        op: "push", x: 1..1e9
        op: "erase", y: 1..1e9
        op: "find", z: 1..1e9
        op: "size"
where removes(y, x), recalls(z, x)
== queue
q: 1..1e4
repeat q:
    one of:
        op: 1, x: 1..9
        op: 2
        op: 3
where stack(op, 1, 2, 3)
== tests
T: 1..1e4
repeat T:
    n: 1..2e4, p: 2..1e9
    where prime(p)
    a[n]: 1..n
where sum(n) <= 2e4
== lists
n: 1..100
repeat n:
    k: 0..n, a[k]: 1..n
    where distinct(a)
== until the end
repeat 1..100:
    a: 1..2^31-1, b: -5..5
    where b != 0
zero: 0
== big integers
s: [\-0-9]{1..60}
w[1..50]: [0-9]{1..30}
where integer(s), integer(w)
== sentence
s[1..200]: [a-z.]{1..9}
where count(s, ".") = 1, last(s) = ".", starts(s, "abc")
== times
n: 1..1e4
repeat n:
    s: [0-9:]{5}
where pattern(s, "??:??")
== factors
n: 1..1e4
where power(n, 2)
repeat n:
    a: 1..1e9, b: 1..1e9, c: 1..1e18, d: 1..1e9
    where gcd(a, b) = 1, c % a = 0, b % d = 0
== level
n: 1..1e4
s: [abc]{n}
where count(s, "a") = count(s, "b"), count(s, "a") = count(s, "c")
== totals
n: 1..1e4
a[n]: 1..1e4
where sum(a) % n = 0
b[n]: 1..1e4
where sum(b) = sum(a)
c[n]: 1..1e4
where c >= b
== flow
n: 2..1000, m: 1..5000
repeat m:
    u: 1..n, v: 1..n
where spanned(u, v, 1, n)
== chords
n: 1..1e5
repeat n:
    l: 1..2*n, r: 1..2*n
where unique(l, r)
== two hands
n: 1..1e5, m: 1..1e5
a[n]: 1..1e5
b[m]: 1..1e5
where unique(a, b)
== cards
n: 1..1e5
a[2*n]: 1..n
where occurs(a, 2)
== colours
n: 1..1e5, k: 1..1e5
c[n]: 1..k
where covers(c, 1, k), changing(c)
s: [a-e]{1..1e5}
where covers(s, "abc"), changing(s)
== moves
q: 1..1e5
repeat q:
    a: -3..3, b: -3..3, c: -3..3, d: -3..3
    where (a, b) != (c, d), (a, b) != (0, 0), abs(c) + abs(d) <= 4
== stock
q: 1..1e5
repeat q:
    one of:
        op: 1, x: 0..1e9, c: 1..1e9
        op: 2, y: 1..1e9
where spends(y, c), count(op, 2) >= 1
== closed cases
repeat 1..20 until 0:
    n: 0..100
    repeat 0..100 until -1 -1:
        x: -1..9, y: -1..9
    empty line
== any script
n: 1..99, w: "是" | "否"
s: [东南西北]{n}
where count(s, "东") >= 1
== empty strings
n: 0..50
s: [ab]{n}
t: [ab]{0..50}
a[0..50]: 1..9
"""

# Valid shapes, such as statements give, whose rules leave few ways or pull against each other.
_TIGHT = r"""
== connected under totals
T: 1..1e4
repeat T:
    n: 2..2e5, m: 1..2e5
    repeat m:
        u: 1..n, v: 1..n
    where simple(u, v), connected(u, v, n)
where sum(n) <= 2e5, sum(m) <= 3e5
== even under a total
T: 1..1e4
repeat T:
    n: 2..2e5
    where n % 2 = 0
    s: [()]{n}
    where balanced(s, "(", ")")
where sum(n) <= 5000
== dense arcs
n: 2..300, m: n*(n-1)-1..n*(n-1)
repeat m:
    u: 1..n, v: 1..n
    where u != v
where distinct(u, v)
== few vertices
n: 1..100, m: 0..2e5
repeat m:
    u: 1..n-1, v: u+1..n, w: -9..9
where simple(u, v), connected(u, v, n)
== few edges
n: 1..1e5, m: 100..200
repeat m:
    u: 1..n, v: 1..n
where simple(u, v), connected(u, v, n)
== alphabet
s: [a-z]{26}
where distinct(s)
c[26]: [a-z]
where distinct(c)
repeat 26:
    d: [A-Z]
where distinct(d)
== names
n: 1..1e5
repeat n:
    s: [a-z]{1..10}, x: 1..1e9
where distinct(s), distinct(x)
== grids under a total
T: 1..1e4
repeat T:
    n: 1..1e3, m: 1..1e3
    repeat n:
        s: [.#SG]{m}
    where count(s, "S") = 1, count(s, "G") = 1
where sum(n*m) <= 2e5
== words under a total
n: 1..2e5
repeat n:
    s: [a-z]{1..2e5}
where sum(len(s)) <= 2e5
== lists under a total
T: 1..100
repeat T:
    n: 1..1e5, q: 1..1e5
    repeat q:
        k: 1..n, v[k]: 1..n
        where increasing(v)
where sum(k) <= 2e5, sum(n) + sum(q) <= 1e5
== rising bounds
n: 1..2e5
a[i = 1..n]: 1..2*i-1
where distinct(a)
== derangement
n: 2..2e5
p[i = 1..n]: 1..n
where distinct(p), p != i
== parity
n: 1..2e5
repeat n:
    have: 0..1e9, need: 0..1e9
    where (have + need) % 2 = 1
== parts
a: 1..1e9, b: 1..1e9, c: 1..1e9, n: 3..1e9
where a + b + c = n
x: 1..1e9, y: 1..1e9, z: 1..1e9
where x < y, y < z, x + y > z, x*y <= 1e12
== edges on two lines
n: 2..1e5
u[n-1]: 1..n
v[n-1]: 1..n
where tree(u, v)
l[n]: 1..1e9
r[n]: 1..1e9
where l < r, l % 2 = 0
== route
n: 2..1e5, m: 1..1e5
repeat m:
    u: 1..n, v: 1..n
s: 1..n, t: 1..n
where s != t, reachable(u, v, s, t), acyclic(u, v)
== bipartite
n: 1..500, m: 1..500, k: 0..1e5
repeat k:
    u: 1..n, v: 1..m
where distinct(u, v)
== intervals
n: 1..300, m: 1..1e5
repeat m:
    l: 1..n, r: l..n
where distinct(l, r), sorted(l)
== shares
n: 1..2e5, s: 1..1e9
a[n]: 1..1e4
where sum(a) = s, sorted(a)
b[n]: -1 | 1
where sum(b) >= 0
p[n]: 0..1 with 2 decimals
where sum(p) = 1
== times in queries
q: 1..2e5
repeat q:
    one of:
        op: "in", t: 1..1e9, s: [a-z]{1..10}
        op: "ask", t: 1..1e9
where increasing(t), count(op, "ask") >= 1
== sparse board
h: 1..1e9, w: 1..1e9, n: 1..1e5
repeat n:
    x: 1..h, y: 1..w
    where (x, y) != (1, 1), (x, y) != (h, w)
where distinct(x, y)
== start before the grid
n: 1..500, m: 1..500, x: 1..n, y: 1..m
repeat n:
    s: [.#]{m}
where cell(s, x, y) = "."
== operands and later values
q: 1..1e4
repeat q:
    one of:
        op: 1, x: 0..9
        op: 2, x: 1..3
        op: 3
    k: 0..9
    where k <= x
where count(x, 1) <= 3
== totals of two depths
n: 1..1e4
repeat n:
    k: 0..3, a[k]: 0..9
where sum(a) + sum(k) <= 1e6
== unlimited cases
T: 1..1e4
repeat T:
    n: 1..1e3, m: 1..1e3
    repeat n:
        a[m]: 0..9
"""

SHAPES, TIGHT_SHAPES = (
    dict(entry.split("\n", 1) for entry in text.split("\n== ")[1:]) for text in (_CATALOGUE, _TIGHT)
)
