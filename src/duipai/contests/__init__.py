"""Judges every contestant on every task."""
