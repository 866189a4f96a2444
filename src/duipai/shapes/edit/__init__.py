"""Edit an input as values, so that it keeps its shape."""
