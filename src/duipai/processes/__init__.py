"""Starts a process tree, watches it against limits and ends it, on each operating system."""
