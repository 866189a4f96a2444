"""Reads what one sentence says of the input. Each meaning of [facts] in phrases.toml has a reader here."""
