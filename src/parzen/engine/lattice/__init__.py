"""The lattice route: Gaussian sums in one to three dimensions, in time linear in n + m.

Points are spread onto a regular lattice with B-splines, the lattice is filtered axis by axis,
and the same splines read it at the queries. The filter is the Gaussian with the two splines
divided out. No step subtracts, so errors are relative to the sum, unlike those of an FFT.
"""
