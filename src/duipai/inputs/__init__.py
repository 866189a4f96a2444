"""Where inputs come from: a program, a shape, or nothing at all."""
