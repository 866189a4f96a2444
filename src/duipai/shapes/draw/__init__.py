"""Draw an input: a shape is turned once into a plan of steps, which then runs with any dice."""
