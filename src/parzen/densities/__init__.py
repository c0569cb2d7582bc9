"""`Density`, and one module for each estimator."""
