"""A mixture together with the codings of its columns: scores, draws, and parts of it."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from parzen.compiled.jit import Floats
from parzen.densities.automatic.table.coding import Coding
from parzen.engine.students import Rows, Students, log_density


class Layout(NamedTuple):
    """Where each column is in the mixture."""

    codings: tuple[Coding, ...]

    @property
    def smooth(self) -> list[int]:
        """The columns that have a place, in the order of the mixture's axes."""
        return [axis for axis, coding in enumerate(self.codings) if coding.warp]

    @property
    def slots(self) -> dict[int, range]:
        """The columns that have a choice, and their slots."""
        ends = np.cumsum([0, *(coding.slot_count for coding in self.codings)]).tolist()
        spans = map(range, ends[:-1], ends[1:])
        return {axis: span for axis, span in enumerate(spans) if span}

    @property
    def unmatched(self) -> "Layout":
        """With the margins that the mixture has by itself."""
        return Layout(tuple(coding._replace(match=None) for coding in self.codings))

    def encode(self, points: Floats) -> tuple[Rows, Floats]:
        """Finite points as rows of the mixture, and what each column adds to the log-density."""
        lines = np.ascontiguousarray(points.T)
        places, slots, logs = np.stack([*map(Coding.encode, self.codings, lines)], axis=1)
        spans = self.slots
        chosen = slots[list(spans)].T + [span.start for span in spans.values()]
        return Rows(places[self.smooth].T, chosen), logs


class Model(NamedTuple):
    layout: Layout
    mixture: Students

    def logpdf(self, points: Floats) -> Floats:
        rows, logs = self.layout.encode(points)
        return np.asarray(log_density(self.mixture, rows) + logs.sum(axis=0))

    def logpdf_by_column(self, points: Floats) -> Floats:
        """Each column's log-density given the others."""
        rows, logs = self.layout.encode(points)
        logs += log_density(self.mixture, rows)
        smooth, choices = np.array(self.layout.smooth), np.array(list(self.layout.slots))
        for axis in range(points.shape[1]):
            places = np.where(smooth == axis, np.nan, rows.places)
            slots = np.where(choices == axis, np.nan, rows.slots)
            logs[axis] -= log_density(self.mixture, Rows(places, slots))
        return logs.T

    def draw(self, rng: np.random.Generator, count: int, *, rounded: bool = True) -> Floats:
        log_weights, freedoms, means, scatters, log_shares = self.mixture
        picks = np.exp(log_weights).cumsum()[:-1].searchsorted(rng.random(count))
        places = rng.standard_normal((count, means.shape[1]))
        places *= np.sqrt(freedoms[picks] / rng.chisquare(freedoms[picks]))[:, None]
        order = np.argsort(picks, kind="stable")
        used, starts = np.unique(picks[order], return_index=True)
        roots = np.linalg.cholesky(scatters[used])
        for root, rows in zip(roots, np.split(order, starts[1:]), strict=False):
            places[rows] = np.einsum("ij,kj->ik", places[rows], root)
        smooth = dict(zip(self.layout.smooth, (places + means[picks]).T, strict=True))
        slots = {}
        for axis, span in self.layout.slots.items():
            # One search serves all components, as each has its own stretch from k to k + 1.
            before = np.exp(log_shares[:, span]).cumsum(axis=1)
            before = before / before[:, -1:] + np.arange(len(before))[:, None]
            found = before.ravel().searchsorted(picks + rng.random(count), "right")
            slots[axis] = (found - picks * len(span)).clip(max=len(span) - 1)
        lines = [
            coding.decode(smooth.get(axis), slots.get(axis), rng.random(count), rounded)
            for axis, coding in enumerate(self.layout.codings)
        ]
        return np.stack(lines, axis=1)

    def marginal(self, axes: list[int]) -> "Model":
        smooth, spans, mixture = self.layout.smooth, self.layout.slots, self.mixture
        kept = [smooth.index(axis) for axis in axes if axis in smooth]
        slots = [slot for axis in axes for slot in spans.get(axis, ())]
        part = mixture._replace(
            means=mixture.means[:, kept],
            scatters=mixture.scatters[:, kept][:, :, kept],
            log_shares=mixture.log_shares[:, slots],
        )
        return Model(Layout(tuple(self.layout.codings[axis] for axis in axes)), part)

    def given(self, axis: int, value: float) -> "Model":
        """The other columns, given a value of this one that can occur."""
        log_weights, freedoms, means, scatters, log_shares = self.mixture
        (place,), (slot,), _ = self.layout.codings[axis].encode(np.array([value]))
        if not np.isnan(slot):
            log_weights = log_weights + log_shares[:, self.layout.slots[axis][int(slot)]]
        if not np.isnan(place):
            at = self.layout.smooth.index(axis)
            offsets, variances = place - means[:, at], scatters[:, at, at]
            squares, slopes = offsets**2 / variances, scatters[:, at] / variances[:, None]
            log_weights = log_weights + gammaln((freedoms + 1) / 2) - gammaln(freedoms / 2)
            log_weights -= np.log(freedoms * variances) / 2
            log_weights -= (freedoms + 1) / 2 * np.log1p(squares / freedoms)
            means = means + slopes * offsets[:, None]
            scatters = scatters - slopes[:, :, None] * scatters[:, None, at]
            scatters *= ((freedoms + squares) / (freedoms + 1))[:, None, None]
            freedoms = freedoms + 1
        log_weights = log_weights - np.logaddexp.reduce(log_weights)
        mixture = Students(log_weights, freedoms, means, scatters, log_shares)
        others = [other for other in range(len(self.layout.codings)) if other != axis]
        return Model(self.layout, mixture).marginal(others)
