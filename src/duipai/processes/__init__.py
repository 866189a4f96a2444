"""Start a process tree, watch it against limits and end it, on each operating system."""
