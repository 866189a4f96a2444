"""Read a problem statement: the shape of its input, its samples and its limits. No process is started."""
