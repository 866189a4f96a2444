"""Remakes the pictures in the READMEs from real runs of duipai."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from io import StringIO
from pathlib import Path

from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).parent.parent
WIDTH = 92
# Rich's own template loads a font from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px/{line_height}px monospace }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def report_in(language: str) -> str:
    """Return what a search of the first example prints, with its colours."""
    with tempfile.TemporaryDirectory() as scratch:
        example = ROOT / "examples" / "max-subarray"
        folder = shutil.copytree(example, Path(scratch, "problem"), ignore=shutil.ignore_patterns("failures"))
        command = [sys.executable, "-m", "duipai", "--seed", "1", "--lang", language]
        environment = os.environ | {"FORCE_COLOR": "1", "TTY_INTERACTIVE": "0", "COLUMNS": str(WIDTH)}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


if __name__ == "__main__":
    for language in ("en", "zh"):
        console = Console(record=True, width=WIDTH, file=StringIO())
        console.print("$ duipai", Text.from_ansi(report_in(language).rstrip()), sep="\n")
        picture = console.export_svg(title="", code_format=TEMPLATE, unique_id="run")
        picture = re.sub(r' textLength="[^"]*"', "", picture)  # Rich counts a Chinese letter as one column
        (ROOT / "docs" / f"run-{language}.svg").write_text(picture, encoding="utf-8")
