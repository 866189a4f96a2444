"""A description of an input: parse, learn, generate, validate."""
