"""Judging stored tests: subtasks, scores and contests."""
