"""Builds programs, with languages as data, a cache and precompiled headers."""
