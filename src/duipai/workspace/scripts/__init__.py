"""Lists the commands that a script would run, without running it."""
