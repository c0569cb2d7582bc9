"""Linear projections of a table onto a few axes."""

from parzen.abstract.projections.discriminant import project
from parzen.abstract.projections.principal import pca
from parzen.abstract.projections.result import Projected
from parzen.abstract.projections.stars import Stars, sorted_stars

__all__ = ["Projected", "Stars", "pca", "project", "sorted_stars"]
