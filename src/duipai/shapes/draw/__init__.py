"""The random choices behind a generated input, from single values to whole graphs."""
