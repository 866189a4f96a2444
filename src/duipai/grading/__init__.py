"""Judging stored tests, with subtasks and scores."""
