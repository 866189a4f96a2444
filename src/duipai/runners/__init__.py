"""Run a built program under limits and return the facts."""
