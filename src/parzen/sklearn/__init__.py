"""scikit-learn estimators. They hold no mathematics of their own."""

from parzen.sklearn.classifier import DensityClassifier
from parzen.sklearn.kernel_density import KernelDensity

__all__ = ["DensityClassifier", "KernelDensity"]
