"""Runs the validator beside it, and ends with Kattis' exit codes: 42 for a legal input, and else 43."""

import os
import runpy
import sys

try:
    runpy.run_path(os.path.join(os.path.dirname(os.path.abspath(__file__)), "own.py"), run_name="__main__")
except SystemExit as ending:
    sys.exit(43 if ending.code else 42)
sys.exit(42)
