"""Learn a shape from sample inputs: first its layout, then its bounds, then its rules."""
