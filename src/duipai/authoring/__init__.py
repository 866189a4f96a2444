"""Makes tests and packages them for a judge."""
