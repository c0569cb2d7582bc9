"""What every compiled loop is built from: the decorators, vector lanes and threads."""
