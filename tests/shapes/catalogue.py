"""Shapes as a user would write them, which between them use every part of the language."""

SHAPES = {
    "ranges": "n: 1..1e5, q: 1..1e5\na[n]: -1e9..1e9\nrepeat q:\n    l: 1..n, r: l..n",
    "permutation": "n: 1..1e5, k: 1..n\np[n]: 1..n\nwhere distinct(p)",
    "sorted": "n: 2..1000\na[n]: 0..1e18\nwhere increasing(a)\nb[n]: 1..9\nwhere descending(b)",
    "disjoint": "n: 1..100\nrepeat n:\n    l: 1..500, r: 1..500\nwhere increasing(l, r)",
    "points": "n: 3..400\nrepeat n:\n    x: -10..10, y: -10..10\nwhere distinct(x, y)",
    "reals": "n: 1..50\nrepeat n:\n    x: -1.50..1.50, p: 0..1 with 3 decimals",
    "strings": 's: [a-z]{1..2000}\nt: [a-c]{1..len(s)}\nw[1..5]: [A-Z\\-]{2..4}\nb: "yes" | "no"',
    "brackets": 'n: 2..1000\ns: [()]{n}\nwhere balanced(s, "(", ")")',
    "expression": 's: [1-9+*]{1..99}\nwhere apart(s, "+*", "+*"), first(s) = "1", last(s) = "1"',
    "maze": 'n: 3..50, m: 4..50\nrepeat n:\n    s: [.#ST]{m}\nwhere border(s, "#"), count(s, "S") = 1, count(s, "T") = 1',
    "start": 'n: 1..50, m: 1..50\nrepeat n:\n    s: [.#]{m}\nx: 1..n, y: 1..m\nwhere cell(s, x, y) = "."',
    "area": "n: 1..1e4, m: 1..1e4\nwhere n*m <= 1e4\nrepeat n:\n    a[m]: 0 | 1",
    "matrix": "n: 2..50\nrepeat n:\n    d[n]: 0..99\nwhere symmetric(d), diagonal(d, 0), count(d, 0) = n",
    "triangle": "n: 1..50\nrepeat i = 1..n:\n    a[i]: 0..99",
    "tree": "n: 1..1e5\nrepeat n-1:\n    u: 1..n, v: 1..n, w: 1..1e4\nwhere tree(u, v)",
    "parents": "n: 1..1e5\np[i = 2..n]: 1..i-1",
    "managers": "n: 1..1e4\np[i = 1..n]: 0..n\nwhere tree(i, p), count(p, 0) = 1",
    "binary": "n: 1..1e4\nrepeat n:\n    l: 0..n, r: 0..n\nwhere children(l, r)",
    "graph": "n: 2..1000, m: 1..5000\nrepeat m:\n    u: 1..n, v: 1..n\nwhere simple(u, v), connected(u, v, n)",
    "dag": "n: 2..1000, m: 0..5000\nrepeat m:\n    u: 0..n-1, v: 0..n-1\nwhere acyclic(u, v), distinct(u, v)",
    "ordered": "n: 2..50, m: 1..n*(n-1)/2\nrepeat m:\n    u: 1..n-1, v: u+1..n\nwhere simple(u, v), reachable(u, v, 1, n)",
    "forest": "n: 1..1000, m: 0..1000\nrepeat m:\n    u: 1..n, v: 1..n\nwhere forest(u, v)",
    "queries": "n: 1..99, q: 1..99\na[n]: 1..1e9\nx[q]: 1..1e9\nwhere among(x, a)\nk: 1..1e12\nwhere k <= sum(a)",
    "operations": """
n: 1..1e4, q: 1..1e4
repeat q:
    one of:
        op: 1 | 2, l: 1..n, r: l..n, x: 0..1e6
        op: 3, l: 1..n, r: 1..n
    where l != r
""",
    "stack": """
q: 1..1e4
repeat q:
    one of:
        op: "push", x: 1..1e9
        op: "erase", y: 1..1e9
        op: "find", z: 1..1e9
        op: "size"
where removes(y, x), recalls(z, x)
""",
    "queue": "q: 1..1e4\nrepeat q:\n    one of:\n        op: 1, x: 1..9\n        op: 2\n        op: 3\nwhere stack(op, 1, 2, 3)",
    "tests": "T: 1..1e4\nrepeat T:\n    n: 1..2e4, p: 2..1e9\n    where prime(p)\n    a[n]: 1..n\nwhere sum(n) <= 2e4",
    "lists": "n: 1..100\nrepeat n:\n    k: 0..n, a[k]: 1..n\n    where distinct(a)",
    "until the end": "repeat 1..100:\n    a: 1..2^31-1, b: -5..5\n    where b != 0\nzero: 0",
}
