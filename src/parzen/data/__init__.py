"""From what users have (arrays, frames, files) to one validated sample."""
