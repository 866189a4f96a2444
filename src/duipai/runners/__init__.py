"""Runs a built program under limits, and returns what happened."""
