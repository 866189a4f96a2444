"""Judges stored tests, with subtasks and scores."""
