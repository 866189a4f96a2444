import json
from pathlib import Path

import pytest
from support import write

from duipai.errors import ConfigError
from duipai.formats.recognition import open_problem
from duipai.formats.timus import TEMPLATE, ini_text
from duipai.model import MIB, FileIO

pytestmark = pytest.mark.usefixtures("folder")


def pairs(given="{}.in", answer="{}.out", numbers=(1, 2, 3)):
    return {name.format(k): f"{k}\n" for k in numbers for name in (given, answer)}


def read(files, path=".", solution=None):
    write(files)
    with open_problem(Path(path), solution and Path(solution)) as problem:
        return problem


def points(problem):
    return [(s.name, s.aggregation, s.points, [t.points for t in s.tests]) for s in problem.subtasks]


def ini(**changes):
    return {"!test.ini": ini_text(TEMPLATE | changes)} | pairs("tests/{:02}", "tests/{:02}.ans")


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("{}.in", "{}.ans"),
        ("Data{}.IN", "data{}.Out"),
        ("input{}.txt", "output{}.txt"),
        ("in/{}.txt", "out/{}.txt"),
        ("input/a{}.in", "output/a{}.out"),
        ("a.in{}", "a.ou{}"),
        ("{}.in.txt", "{}.out.txt"),
        ("tests/{:02}", "tests/{:02}.a"),
        ("outer/inner/样例{}.in", "outer/inner/样例{}.out"),
        ("subtask{}/1.in", "subtask{}/1.out"),
    ],
)
def test_pairs_are_matched_in_natural_order(given, answer):
    tests = read(pairs(given, answer, (10, 2, 1))).tests
    assert [(t.input.read_text(), t.answer.read_text()) for t in tests] == [
        (f"{k}\n",) * 2 for k in (1, 2, 10)
    ]
    assert all(test.input != test.answer for test in tests)


def test_noi_task_is_chosen_by_the_solution_and_its_working_files_are_no_test():
    files = pairs("add/add{}.in", "add/add{}.ans", (1, 2, "")) | pairs("mul/mul{}.in", "mul/mul{}.ans")
    problem = read(files, solution="add.cpp")
    assert (problem.layout, problem.files.output_name, len(problem.tests)) == ("NOI", "add.out", 2)
    with pytest.raises(ConfigError, match="several problems: add, mul"):
        read({})


def test_oj_leaves_out_an_input_without_an_answer():
    problem = read(pairs("test/sample-{}.in", "test/sample-{}.out") | {"test/random-000.in": ""})
    assert (problem.layout, len(problem.tests)) == ("oj", 3)
    assert "random-000" in problem.notes[0]


def test_cph_is_found_after_its_folder_moved():
    saved = {"timeLimit": 3000, "memoryLimit": 64, "tests": [{"id": 7, "input": "1", "output": "2"}]}
    [test] = read({".cph/.a.cpp_0123abcd.prob": json.dumps(saved)}, solution="a.cpp").tests
    assert (test.input, test.answer, test.limits.cpu_seconds) == (b"1", b"2", 3)


def test_an_empty_configuration_that_may_be_luogus_is_named():
    assert "config.yml sets nothing" in read({"config.yml": "", "1.in": "1", "1.out": "1"}).notes[0]


def test_hydro_discovers_subtasks_and_names_what_it_drops():
    files = pairs("a1_{}.in", "a1_{}.out") | pairs("a2_{}.in", "a2_{}.ans", [1]) | {"a3_1.in": ""}
    problem = read(files | pairs(numbers=["sample"]) | {"config.yaml": ""})
    assert points(problem) == [("1", "min", 50, [50] * 3), ("2", "min", 50, [50])]
    assert "a3_1.in, sample.in" in problem.notes[0]


def test_hydro_gives_the_odd_point_to_the_last_test():
    problem = read({"p/problem.yaml": "title: A"} | pairs("p/testdata/{}.in", "p/testdata/{}.out"))
    assert points(problem) == [("1", "sum", 100, [33, 33, 34])]


@pytest.mark.parametrize(("text", "seconds"), [("1.5s", 1.5), ("500M", 0.5), ("2", 0.002), ('"1.5"', 1.5)])
def test_hydro_times(text, seconds):
    assert read(pairs() | {"config.yaml": f"time: {text}"}).tests[0].limits.cpu_seconds == seconds


def test_hydro_old_ini():
    problem = read(pairs() | {"config.ini": "2\r\n1.in|1.out|1|40\r\n2.in|2.out|3|60|65536\r\n"})
    assert [(t.points, t.limits.memory_bytes // MIB) for t in problem.tests] == [(40, 256), (60, 64)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_yaml_as_windows_saves_it(encoding):
    text = "# 题目配置\r\ncases:\r\n  - input: 数据1.in\r\n    output: 数据1.out\r\n"
    [test] = read(pairs("数据{}.in", "数据{}.out", [1]) | {"config.yaml": text.encode(encoding)}).tests
    assert test.name == "数据1"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("time: 1s\nsubtask: []", r"config.yaml:2: .*\nDid you mean subtasks\?"),
        ("memory: 256MiB", ":1: memory cannot be"),
        ("time: 1s\ntime: 2s", ":2: time is given twice"),
        ("cases:\n- input: 9.in", ":2: The file 9.in is missing"),
        ("cases:\n- input: ../../elsewhere", "only use files in its own folder"),
        ("checker_type: testlib", "checker is not named"),
        ("type: communication", "not judged here: communication"),
        ("a: [\n", "not valid YAML"),
        ("time:1s\nmemory:256m", ":1: No setting can be read here.*\n.*ASCII colon"),
        ("a: " + "[" * 100_000, "nesting"),
        ("cases: &a [*a]", "levels of nesting"),
    ],
    ids=range(11),
)
def test_hydro_errors_name_place_and_cause(config, message):
    with pytest.raises(ConfigError, match=message):
        read(pairs() | {"config.yaml": config})


@pytest.mark.parametrize(
    ("config", "note"),
    [
        ("checker: wcmp", "does not run wcmp"),
        ("time: 2", "milliseconds"),
        ("author: me", "has no effect"),
        ("cases: [{input: 1.in}, {input: 2.in, output: 2.out}, {input: 3.in}]", "empty one: 1, 3"),
    ],
)
def test_hydro_quirks_are_pointed_out(config, note):
    assert note in read(pairs() | {"config.yaml": config}).notes[0]


def test_luogu_bundles_tests_when_only_that_makes_100():
    entries = zip(("1.in", "2.out", "3.in"), (40, 40, 60), (0, 0, 1), strict=True)
    text = "".join(f"{name}: {{score: {p}, subtaskId: {k}, memoryLimit: 2048}}\n" for name, p, k in entries)
    problem = read(pairs() | {"config.yml": text})
    assert points(problem) == [("0", "min", 40, [40, 40]), ("1", "min", 60, [60])]
    assert problem.tests[0].limits.memory_bytes == 2 * MIB


def kattis(config, **groups):
    files = {"problem.yaml": config}
    for name, (file, text) in groups.items():
        files |= pairs(f"data/secret/{name}/{{}}.in", f"data/secret/{name}/{{}}.ans", (2, 10))
        files[f"data/secret/{name}/{file}.yaml"] = text
    return read(files)


def test_kattis_legacy_groups():
    problem = kattis(
        "type: scoring",
        a=("testdata", "accept_score: 30\ngrader_flags: min"),
        b=("testdata", "accept_score: 35\noutput_validator_flags: float_tolerance 1e-3"),
    )
    assert points(problem) == [("secret/a", "min", 30, [30, 30]), ("secret/b", "sum", 70, [35, 35])]
    assert [test.name for test in problem.tests][:2] == ["secret/a/10", "secret/a/2"]
    assert problem.tests[-1].comparison.tolerance.absolute == 1e-3


def test_kattis_2025_groups():
    problem = kattis(
        "problem_format_version: 2025-09\ntype: [scoring]\nlimits: {time_limit: 3}",
        a=("test_group", "max_score: 40"),
        b=("test_group", "max_score: 60\nscore_aggregation: sum\nrequire_pass: secret/a"),
    )
    assert points(problem) == [("secret/a", "min", 40, [40, 40]), ("secret/b", "sum", 60, [30, 30])]
    assert (problem.subtasks[1].needs, problem.tests[0].limits.cpu_seconds) == (("secret/a",), 3)


def test_timus_masks_and_files():
    files = ini(TestInput=r"DAY00\t000.in", TestAnswer=r"day00\t000.a", InputFile="#stdin", TimeLimit="1,5")
    problem = read(files | pairs("day00/T{:03}.in", "day00/T{:03}.a", (1, 2, 4)))
    assert [test.answer.name for test in problem.tests] == ["T001.a", "T002.a"]
    assert (problem.files, problem.tests[0].limits.cpu_seconds) == (FileIO(None, "output.txt"), 1.5)
    assert "first 2 of 3" in problem.notes[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"TimeLimt": "1"}, r":15: .*\nDid you mean TimeLimit"),
        ({"TestInput": "tests"}, "Write 00 or 000"),
        ({"TestNumber": "4"}, r"tests\\04 is missing"),
        ({"TestNumber": "100"}, "from 1 to 99"),
        ({"Checker": "#FLOAT"}, "#FLOAT cannot be"),
        ({"OutputFile": "INPUT.TXT"}, "another name"),
        ({"TestAnswer": r"tests\00"}, "other names than the inputs"),
    ],
)
def test_timus_errors(changes, message):
    with pytest.raises(ConfigError, match=message):
        read(ini(**changes))


def test_an_unnumbered_pair_is_the_first_test_or_is_named_as_left_out():
    assert len(read(pairs("a/t{}.in", "a/t{}.out", ("", 2, 3)), "a").tests) == 3
    problem = read(pairs("b/t{}.in", "b/t{}.out", ("", 1, 2)), "b")
    assert len(problem.tests) == 2 and problem.notes[0].endswith(": t.")


def test_a_sample_does_not_hide_the_folder_of_tests():
    assert len(read(pairs(numbers=[1]) | pairs("tests/{}.in", "tests/{}.ans")).tests) == 4


def test_hydro_takes_an_empty_text_for_none():
    problem = read(pairs() | {"config.yaml": "validator: ''\ninteractor: ''\nfilename: ''\ntime: ''"})
    assert (problem.validators, problem.files, problem.notes) == ((), FileIO(), ())


def test_a_header_beside_a_kattis_validator_is_no_program():
    files = {f"{kind}_validators/{name}": "" for kind in ("input", "output") for name in ("v.cc", "v.h")}
    files |= pairs("data/secret/{}.in", "data/secret/{}.ans") | {"problem.yaml": "validation: custom"}
    problem = read(files)
    assert [program.source.name for program in (problem.checker, *problem.validators)] == ["v.cc", "v.cc"]


def test_a_folder_of_samples_yields_to_the_folder_of_tests():
    problem = read(pairs("sample/{}.in", "sample/{}.out", [1]) | pairs("tests/{}.in", "tests/{}.ans"))
    assert (problem.folder.name, len(problem.tests)) == ("tests", 3)


@pytest.mark.parametrize(("top", "layout"), [("data", "Kattis"), ("mine", "pairs of files")])
def test_nested_groups_are_not_dropped(top, layout):
    files = pairs(f"{top}/sample/{{}}.in", f"{top}/sample/{{}}.ans", [1])
    problem = read(files | pairs(f"{top}/secret/g/{{}}.in", f"{top}/secret/g/{{}}.ans"), top)
    assert (problem.layout, len(problem.tests)) == (layout, 4)


def test_hydros_config_wins_over_the_luogu_one_it_was_made_from():
    assert read(pairs() | {"config.yaml": "time: 1s", "config.yml": "1.in: {score: 5}"}).layout == "Hydro"


def folders(**counts):
    places = ((name.replace("__", "/").replace("top", "."), count) for name, count in counts.items())
    return {f"{at}/{k}.{end}": "1\n" for at, n in places for k in range(1, n + 1) for end in ("in", "out")}


@pytest.mark.parametrize(
    ("files", "judged", "named"),
    [
        (folders(top=2, hack=1), "1 2 hack/1", ""),
        (folders(tests=2, tests__Hack_Data=1), "1 2 Hack_Data/1", ""),
        (folders(tests=2, hack=1), "1 2 hack/1", ""),
        (folders(subtask1=1, extra=1), "extra/1 subtask1/1", ""),
        (folders(hack=1), "hack/1", ""),
        (folders(sample=1), "1", ""),
        (folders(sample=1, hack=1), "1 hack/1", ""),
        (folders(sample=1, 测试数据=2), "1 2", ""),
        (folders(样例=1, 测试数据=2, hack=1), "1 2 hack/1", ""),
        (pairs("sample{}.in", "sample{}.out") | folders(mine=2), "1 2", "."),
        (pairs("test/sample-{}.in", "test/sample-{}.out") | folders(data=2), "1 2", "test"),
        (folders(tests=1, data=2, tests__old=1), "1 data/1 data/2 old/1", ""),
        (folders(data=1, failures__a=2, source__a=2), "1", ""),
        (pairs("{}.in", "{}.out", "ab") | folders(old=1), "a b old/1", ""),
        (folders(tests=1, B=1, C=1, big=1) | {"B.cpp": "", "C/sol.py": ""}, "1 big/1", "B, C"),
    ],
    ids=range(15),
)
def test_every_folder_of_tests_is_judged_or_named(files, judged, named):
    problem = read(files)
    assert " ".join(test.name for test in problem.tests) == judged
    assert sum(test.points for test in problem.tests) == pytest.approx(100)
    note = f"There are more tests in {named}. To judge those, give that folder."
    assert problem.notes == ((note,) if named.strip(".") else ())


def test_samples_do_not_stand_in_for_one_of_several_problems():
    with pytest.raises(ConfigError, match="several problems: a, b"):
        read(folders(sample=1, a=2, b=2))
    assert read(pairs("c/sample{}.in", "c/sample{}.out"), solution="c.cpp").folder.name == "c"


@pytest.mark.parametrize("others", [folders(B=2), folders(B=2, C=2)], ids=["one", "two"])
def test_the_samples_beside_the_solution_are_its_tests(folder, others):
    write(folders(samples=1) | others)
    with open_problem(folder, folder / "sol.cpp") as problem:
        assert [test.name for test in problem.tests] == ["1"]


def test_hacks_leave_a_noi_task_its_file_names():
    problem = read(pairs("add/add{}.in", "add/add{}.ans") | folders(add__hack=1), "add")
    assert (problem.layout, len(problem.tests)) == ("NOI", 4)


def test_a_configuration_that_notepad_named_txt_is_pointed_out():
    assert "config.yaml.txt is not read" in read(pairs() | {"config.yaml.txt": "time: 1s"}).notes[0]
