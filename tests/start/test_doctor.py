import os

import pytest
from support import duipai_json, linux_only, run_duipai, write

import duipai
from duipai.toolchains.languages import load_languages

pytestmark = pytest.mark.usefixtures("folder")


def test_every_language_has_a_proof_and_a_way_to_get_it():
    assert all(language.example and language.install for language in load_languages().values())


@linux_only
@pytest.mark.parametrize("language", ["cpp", "python"])
def test_a_language_and_the_limits_are_proven(language):
    told = duipai_json("doctor", language, status=0)
    assert told["toolchains"][0]["runners"] == ["rewind", "fork", "fresh"]
    working = {each["feature"] for each in told["abilities"] if each["health"] == "works"}
    assert working >= {"cpu", "wall", "memory", "output", "fast-runners"}
    assert ({"stack", "audit"} <= working) == (language == "cpp")


def test_a_missing_compiler_comes_with_the_way_to_get_it():
    done = run_duipai("doctor", "cpp", "--compiler", "no-such-g++")
    assert done.returncode == 2
    assert all(words in done.stdout for words in ("missing", "no-such-g++", "To get it"))


@linux_only
def test_an_interpreter_that_runs_nothing_is_broken():
    write({"python": "#!/bin/sh\necho 7\n"})
    os.chmod("python", 0o755)
    diagnosis = duipai.doctor(["python"], python="./python")
    assert (diagnosis.toolchains[0].health, diagnosis.healthy) == ("broken", False)


def test_a_misspelt_language_is_corrected():
    with pytest.raises(duipai.DuipaiError, match="Did you mean java"):
        duipai.doctor(["jav"])
