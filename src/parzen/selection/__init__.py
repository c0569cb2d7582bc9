"""Rules that choose how much to smooth."""
