"""Making tests and packaging them for a judge."""
