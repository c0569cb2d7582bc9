"""Named families of distributions, fitted by maximum likelihood and ranked."""
