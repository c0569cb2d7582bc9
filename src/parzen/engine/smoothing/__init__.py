"""Smooth curves through counts in cells, for the automatic estimate."""
