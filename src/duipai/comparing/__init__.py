"""Tells whether an output matches its answer, where it first differs, and what that suggests."""
