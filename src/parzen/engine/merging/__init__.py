"""Greedy merging: take the cheapest permitted pair, merge it, and record the cost."""
