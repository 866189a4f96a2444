"""Turns results into terminal text, JSON and HTML."""
