"""A module for each judge that tests can be packaged for."""
