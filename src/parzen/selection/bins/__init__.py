"""Where a histogram's edges go."""
