"""Kernel sums: arrays in, arrays out. `kernel_sum.KernelSum` is the way in."""
