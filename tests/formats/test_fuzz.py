"""However a file is damaged, it is read or refused with a message."""

import io
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import PROGRAMS, write

from duipai.errors import ConfigError
from duipai.formats.recognition import open_problem
from duipai.formats.timus import TEMPLATE, ini_text


def small_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as opened:
        for name in ("1.in", "1.out"):
            opened.writestr(zipfile.ZipInfo(name), "1", zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


SAMPLES = {
    "config.yaml": b"time: 1s\nmemory: 64m\nfilename: a\nchecker_type: testlib\nchecker: {file: wcmp}\n"
    b"time_limit_rate: {cc: 2}\n"
    b"subtasks:\n- {id: 1, score: 5, if: [1], cases: [{input: 1.in, output: 1.out}]}",
    "config.yml": b"1.in:\n  timeLimit: 1000\n  memoryLimit: 1024\n  score: 100\n  subtaskId: 0\n",
    "config.ini": b"1\n1.in|1.out|1|100|65536\n",
    "!test.ini": ini_text(TEMPLATE | {"Checker": "#FLOAT 3", "ScorePerTest": "8.3"}).encode(),
    "problem.yaml": b"type: scoring\nlimits: {memory: 64, time_limit: 1}\nvalidator_flags: float_tolerance 1",
    "data/secret/testdata.yaml": b"accept_score: 5\ngrader_flags: min\non_reject: break\nrange: 0 5\n",
    "data/secret/test_group.yaml": b"max_score: 5\nscore_aggregation: sum\nrequire_pass: [sample]\n",
    "problem.xml": (PROGRAMS / "polygon.xml").read_bytes(),
    "submissions/submissions.yaml": b"'*/a.{py,c}':\n  score: [1, 2]\n  secret: {required: [WA], score: 0}\n",
    "problem.conf": b"n_tests 1\nn_ex_tests 0\nn_subtasks 1\nsubtask_type_1 min\ninput_pre d\ninput_suf in\n"
    b"output_pre d\noutput_suf in\nuse_builtin_checker ncmp\ntime_limit 1\n",
    "init.yml": b"checker: {name: floats, args: {precision: 3}}\nfile_io: {input: a}\n"
    b"test_cases:\n- {points: 5, dependencies: [], batched: [{in: 1.in, out: 1.out}]}\n- {in: 1.in}\n",
    "data.yml": b"subtasks:\n- {score: 100, type: mul, cases: [1]}\ninputFile: '#.in'\noutputFile: '#.out'\n",
    "task.yaml": b"time_limit: 1\nmemory_limit: 64\nn_input: 1\nscore_type: GroupMin\n"
    b"score_type_parameters: [[40, 1], [60, '0.*']]\ninfile: ''\n",
    "a.prob": b'{"timeLimit": 1000, "memoryLimit": 64, "tests": [{"input": "1", "output": "1"}]}',
    "p.zip": small_zip(),
}
PIECES = [
    *(bytes([c]) for c in b"\0\n\t []{}:,-&*!%'\"<>/\\|=;#.09\xff"),
    b"nan",
    b"1e999",
    b"9" * 400,
    b"null",
]
EDITS = st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 6), st.sampled_from(PIECES)), max_size=3)


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=EDITS)
@example(edits=[])
def test_damaged_file(name, edits):
    content = SAMPLES[name]
    for position, length, piece in edits:
        start = position % len(content)
        content = content[:start] + piece + content[start + length :]
    is_kattis = name.startswith(("data/", "submissions/", "problem.yaml"))
    files = dict.fromkeys(["1.in", "1.out", "tests/01", "tests/01.ans", "files/gen.py"], "1")
    files |= dict.fromkeys(["d1.in", "input/input0.txt", "output/output0.txt", "submissions/x/a.py"], "1")
    files |= {"data/secret/1.in": "1", "problem.yaml": "type: scoring"} if is_kattis else {}
    with tempfile.TemporaryDirectory() as folder:
        write({Path(folder, file): text for file, text in (files | {name: content}).items()})
        try:
            with open_problem(Path(folder, "" if is_kattis else name)) as problem:
                assert problem.full_score >= 0
                assert all(test.limits.cpu_seconds > 0 for test in problem.tests)
        except ConfigError as error:
            assert edits and error.hint
