"""Passes that propose smaller inputs, and one gate that accepts them."""
