"""Gather any number of rows into a bounded number of cells, in one pass."""
