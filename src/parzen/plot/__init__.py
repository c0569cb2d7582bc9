"""Matplotlib plots of raw data and fitted results, in the user's style.

A plot of one panel draws on `ax` and returns it. One of several fills a figure and returns that.
"""

from parzen.plot.boxes import box, violin
from parzen.plot.contours import contour
from parzen.plot.curves import curve
from parzen.plot.histograms import hist
from parzen.plot.masses import masses
from parzen.plot.pairs import pairs

__all__ = ["box", "contour", "curve", "hist", "masses", "pairs", "violin"]
