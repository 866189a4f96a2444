"""Has a reader for each outside layout, all of which give the same Problem."""
