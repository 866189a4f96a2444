"""The docs' commands run, their settings load, and their links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import RIGHT, WRONG_SOMETIMES, cpp, lay_out, linux_only, run_duipai, write

from duipai.toolchains.languages import load_languages
from duipai.workspace.settings import load_settings

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
# These install, or work on the checkout, or name a cluster that is the reader's own.
NOT_HERE = re.compile(r"\bpip\b|\bdask\b|\bpytest\b|benchmarks/|tools/|\.ci/")


def blocks(language):
    """Each block once, though a translation repeats it."""
    ids = {
        block: f"{page.stem}-{number}"
        for page in reversed(PAGES)
        for number, block in enumerate(re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8")))
        if not NOT_HERE.search(block)
    }
    return [pytest.param(block, id=name) for block, name in ids.items()]


@pytest.fixture
def reader(folder):
    """What the pages take their reader to have."""
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("failures", "tests"))
    write({"sol.cpp": RIGHT, "1.in": "1 5\n", "big.in": "3\n90 5 2\n"})
    write({"tests/1.in": "1 5\n", "tests/1.ans": "5\n", "tests/validator.py": "input()"})
    shutil.make_archive("problem", "zip", "tests")
    os.mkdir("problem")
    os.chdir("problem")
    sized = (
        'int n = argc > 2 ? atoi(argv[2]) : 9; printf("%d\\n", n); while (n--) printf("%d ", rand() % 99);'
    )
    lay_out({"gen.cpp": cpp(sized), "sol.cpp": WRONG_SOMETIMES})
    os.chdir(folder)


@linux_only
@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_run(reader, block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    if "checker.cc" in block:
        block = (
            "duipai export hydro examples/set-a-problem --live -o z.zip\npython -m zipfile -e z.zip .\n"
            + block
        )
    for command in filter(None, block.splitlines()):
        done = subprocess.run(
            command, shell=True, env=environment, capture_output=True, text=True, check=False
        )
        has_bug = re.search(
            "coin-change|max-subarray|any-pair|shrink|duipai examples/from-statement", command
        )
        assert done.returncode == (1 if has_bug else 0), f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("block", blocks("python"))
def test_python_runs(reader, block):
    done = subprocess.run([sys.executable, "-c", block], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_load(folder, block):
    write({"duipai.toml": block})
    settings = load_settings(folder)
    assert settings.from_file and ".cpp" in load_languages(settings.languages)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_site_builds(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "input.shape" in (tmp_path / "search" / "search_index.json").read_text("utf-8")


@pytest.mark.parametrize("block", blocks("json"))
def test_the_editors_task_finds_the_line_at_fault(folder, block):
    [task] = json.loads(block)["tasks"]
    lay_out({"sol.cpp": cpp("int *volatile p = 0;\nreturn *p;")})
    report = run_duipai(*(word.replace("${fileBasename}", "sol.cpp") for word in task["args"])).stdout
    matches = (re.search(task["problemMatcher"]["pattern"]["regexp"], line) for line in report.splitlines())
    assert [found.group(1, 2) for found in matches if found] == [("sol.cpp", "7")], report
