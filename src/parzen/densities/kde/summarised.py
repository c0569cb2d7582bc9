"""The kernel estimate of a summary."""

from parzen.compiled.jit import Floats
from parzen.densities.density import Density
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.summarised import FromSummary


class SummarisedKernelDensity(FromSummary, KernelDensity):
    """Its `data` are the means of the summary's cells."""

    def leave_one_out(self) -> Floats:
        raise ValueError(
            "leave_one_out needs the rows in their order, which a summary does not keep; "
            "call kde on the rows, or use logpdf"
        )

    def _marginal(self, axes: list[int]) -> Density:
        self._needs_gaussian("marginal")
        return SummarisedKernelDensity(self._model.marginal(axes), self.accuracy)
