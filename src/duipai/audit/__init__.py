"""What comparing outputs cannot see: undefined behaviour, the cause of a failure, lines that never ran."""
