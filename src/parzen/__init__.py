"""Density estimation that is right at every point, and fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parzen import abstract as abstract
    from parzen import plot as plot
    from parzen.compiled.threads import get_threads as get_threads
    from parzen.compiled.threads import set_threads as set_threads
    from parzen.densities.automatic.fitting import density as density
    from parzen.densities.density import Density as Density
    from parzen.densities.grids import Grid as Grid
    from parzen.densities.histogram.fitting import histogram as histogram
    from parzen.densities.histogram.smoothing import ash as ash
    from parzen.densities.histogram.smoothing import polygon as polygon
    from parzen.densities.kde.fitting import kde as kde
    from parzen.densities.knn import knn as knn
    from parzen.densities.parametric.fitting import parametric as parametric
    from parzen.densities.parametric.ranking import rank_families as rank_families
    from parzen.densities.pmf import pmf as pmf
    from parzen.densities.regions import Region as Region
    from parzen.densities.storage import load as load
    from parzen.report.description import describe as describe
    from parzen.selection.bandwidths import bandwidth as bandwidth
    from parzen.streams.summary import Summary as Summary

# Names are imported on first use, so that `import parzen` loads nothing heavy.
_HOMES = {
    "Density": "densities.density",
    "Grid": "densities.grids",
    "Region": "densities.regions",
    "Summary": "streams.summary",
    "ash": "densities.histogram.smoothing",
    "bandwidth": "selection.bandwidths",
    "density": "densities.automatic.fitting",
    "describe": "report.description",
    "get_threads": "compiled.threads",
    "histogram": "densities.histogram.fitting",
    "kde": "densities.kde.fitting",
    "knn": "densities.knn",
    "load": "densities.storage",
    "parametric": "densities.parametric.fitting",
    "pmf": "densities.pmf",
    "polygon": "densities.histogram.smoothing",
    "rank_families": "densities.parametric.ranking",
    "set_threads": "compiled.threads",
}
_PACKAGES = ("abstract", "plot")
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"parzen.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("parzen")
    if name not in _HOMES:
        raise AttributeError(f"module 'parzen' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"parzen.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
