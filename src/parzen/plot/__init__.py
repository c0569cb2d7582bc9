"""Matplotlib plots of densities. Each draws on `ax`, in the user's style, and returns it."""

from parzen.plot.contours import contour
from parzen.plot.curves import curve
from parzen.plot.masses import masses

__all__ = ["contour", "curve", "masses"]
