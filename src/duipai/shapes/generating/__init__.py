"""Draw inputs from a shape: the shape as a generator."""
