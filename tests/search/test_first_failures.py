"""A seed names the same tests in every release, so that an old `--seed` still finds its failure."""

import shutil

import pytest
from support import PROGRAMS, linux_only, needs

import duipai


@linux_only  # the generators use glibc's rand()
@pytest.mark.parametrize(
    ("case", "tests", "seed", "verdict"),
    [
        ("graph-mst", 3, 506952123, "WA"),
        pytest.param("grid-lakes", 5, 1013904245, "WA", marks=needs("javac")),
        ("interval-schedule", 9, 2027808489, "WA"),
        ("longest-palindrome", 178, 841848014, "WA"),
        ("max-subarray", 5, 1013904245, "WA"),
        ("multi-dag", 3, 506952123, "WA"),
        ("next-occurrence", 928, 1970332740, "RE"),
        ("points-hull", 455, 1261498351, "WA"),
        ("power-mod", 70, 1383720850, "WA"),
        ("seg-assign-add", 6, 193638482, "WA"),
        ("tree-centroid", 36, 1355469368, "WA"),
        ("tree-lca", 198, 1616401938, "WA"),
    ],
)
def test_seed_1_fails_first_where_it_always_did(folder, case, tests, seed, verdict):
    shutil.copytree(PROGRAMS / "cases" / case, folder, dirs_exist_ok=True)
    result = duipai.stress(seed=1, tests=1000, no_shrink=True, no_audit=True)
    assert (result.summary.tests, result.failure.seed, result.verdict) == (tests, seed, verdict)
