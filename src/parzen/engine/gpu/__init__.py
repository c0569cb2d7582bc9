"""Kernel sums on a GPU. Only `devices` can be imported without PyTorch and Triton."""
