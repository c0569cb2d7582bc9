"""Turn many values or categories into a few that keep what matters."""

from parzen.abstract.agglomeration import ward
from parzen.abstract.bins import merge_bins
from parzen.abstract.centroids import kmeans
from parzen.abstract.hierarchy import balance
from parzen.abstract.levels import merge_levels
from parzen.abstract.projections import Projected, Stars, pca, project, sorted_stars
from parzen.abstract.results import Grouping, Merging, Trace
from parzen.abstract.tables import merge_table

__all__ = [
    "Grouping",
    "Merging",
    "Projected",
    "Stars",
    "Trace",
    "balance",
    "kmeans",
    "merge_bins",
    "merge_levels",
    "merge_table",
    "pca",
    "project",
    "sorted_stars",
    "ward",
]
