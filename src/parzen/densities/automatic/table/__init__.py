"""The automatic estimate of several columns together."""
