"""A reader per outside layout, each giving the same Problem."""
