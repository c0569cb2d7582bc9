"""The direct and tree routes: exact pairs, for every kernel, metric and dimension."""
