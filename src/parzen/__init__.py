"""Density estimation that is right at every point, and fast."""
