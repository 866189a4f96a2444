"""A folder, understood once: its settings, and which of its programs is which."""
