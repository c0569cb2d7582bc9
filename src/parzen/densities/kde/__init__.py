"""The kernel (Parzen window) estimate."""
