"""scikit-learn estimators. They hold no mathematics of their own."""

from parzen.sklearn.binner import Binner
from parzen.sklearn.classifier import DensityClassifier
from parzen.sklearn.kernel_density import KernelDensity
from parzen.sklearn.projection import Projection

__all__ = ["Binner", "DensityClassifier", "KernelDensity", "Projection"]
