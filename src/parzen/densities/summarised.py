"""What an estimate of a summary has beyond one of rows."""

from typing import Any

from parzen.densities.storage import State


class FromSummary:
    """It goes before the class of the estimate, whose one argument is `fit`."""

    def __init__(self, fit: Any, accuracy: float) -> None:
        self._estimate().__init__(fit)
        self._fit, self._accuracy = fit, accuracy

    @property
    def accuracy(self) -> float:
        """How far it may be from the estimate of the rows themselves, as a share of its peak."""
        return self._accuracy

    def __repr__(self) -> str:
        within = f"within {100 * self._accuracy:.2g}% of the peak" if self._accuracy else "exactly"
        return f"{super().__repr__()[:-1]}; from a summary, {within}>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._fit, self._accuracy)

    def _state(self) -> State:
        state: State = self._estimate()._state()
        return state._replace(settings=state.settings | {"accuracy": self._accuracy})

    def _estimate(self) -> Any:
        return super()
