"""Matplotlib plots of raw data and fitted results, in the user's style.

A plot of one panel draws on `ax` and returns it. One of several fills a figure and returns that.
"""

from parzen.plot.boxes import box, violin
from parzen.plot.choice import suited
from parzen.plot.contours import contour
from parzen.plot.curves import curve
from parzen.plot.decisions import regions
from parzen.plot.histograms import hist
from parzen.plot.masses import masses
from parzen.plot.mergings import breaks, trace
from parzen.plot.pairs import pairs
from parzen.plot.projections import projection, stars
from parzen.plot.rugs import rug
from parzen.plot.smoothing import compare, kernels

__all__ = [
    "box",
    "breaks",
    "compare",
    "contour",
    "curve",
    "hist",
    "kernels",
    "masses",
    "pairs",
    "projection",
    "regions",
    "rug",
    "stars",
    "suited",
    "trace",
    "violin",
]
