"""Judging every contestant on every task."""
