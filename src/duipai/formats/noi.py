"""Applies NOI's rules on file names, static memory and compiler flags to a problem."""

from dataclasses import replace

from duipai.formats.problem import Problem
from duipai.model import FileIO

_NOI_CXXFLAGS = ("-O2", "-std=c++14")


def with_own_files(problem: Problem, name: str) -> Problem:
    """Where nothing says how a task reads and writes, allow the streams or its own files, but no others."""
    if (files := problem.files).required:
        return problem
    names = (files.input_name or f"{name}.in", files.output_name or f"{name}.out")
    return replace(problem, files=FileIO(*names, required=False, only_these=True))


def with_noi_rules(problem: Problem, name: str) -> Problem:
    """Require the task's own files and count static memory. Without flags of its own, it gets NOI's."""
    rules = replace(
        problem.rules, cxxflags=problem.rules.cxxflags or _NOI_CXXFLAGS, counts_static_memory=True
    )
    return replace(problem, rules=rules, files=replace(with_own_files(problem, name).files, required=True))
