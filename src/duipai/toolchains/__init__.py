"""Languages as data, the build cache and precompiled headers."""
