"""Has a file for each command, which reads options, makes one library call and prints a report."""
