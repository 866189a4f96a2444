"""The search for a failing input."""
