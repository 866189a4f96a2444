"""How fast a shape writes inputs with n = 100,000, beside CYaRon if that is installed."""

import statistics
import time
from importlib.util import find_spec

from duipai.shapes.generating import generate
from duipai.shapes.syntax import parse_shape

N = 100_000
ROUNDS = 15
SHAPES = {
    "array": "n: 1..1e5\na[n]: 1..1e9",
    "tree": "n: 1..1e5\nrepeat n-1:\n    u: 1..n, v: 1..n\nwhere tree(u, v)",
}


def cyaron_array(_seed):
    from cyaron import Vector

    return f"{N}\n" + " ".join(str(value) for [value] in Vector.random(N, [(1, 10**9)], mode=1))


def cyaron_tree(_seed):
    from cyaron import Edge, Graph

    return f"{N}\n" + Graph.tree(N).to_str(shuffle=True, output=Edge.unweighted_edge)


def median_seconds(make):
    times = []
    for seed in range(ROUNDS):
        started = time.process_time()
        make(seed)
        times.append(time.process_time() - started)
    return statistics.median(times)


def main():
    for name, peer in (("array", cyaron_array), ("tree", cyaron_tree)):
        shape = parse_shape(SHAPES[name])
        ours = median_seconds(lambda seed, shape=shape: generate(shape, seed, largest=True))
        line = f"{name:6} duipai {ours * 1000:5.0f} ms"
        if find_spec("cyaron"):
            theirs = median_seconds(peer)
            line += f"   CYaRon {theirs * 1000:5.0f} ms   {theirs / ours:.1f}x"
        print(line)


if __name__ == "__main__":
    main()
