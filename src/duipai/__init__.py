"""Find the input on which a competitive programming solution is wrong."""
