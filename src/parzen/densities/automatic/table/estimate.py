"""What `density` returns for several columns."""

import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run
from parzen.data.columns import Column, label_of
from parzen.data.extent import Box
from parzen.data.queries import queries_of
from parzen.data.sample import Sample
from parzen.data.tables import Array
from parzen.densities.automatic import readings
from parzen.densities.automatic.fitting import of_line
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.table import saving
from parzen.densities.automatic.table.boxes import masses_in
from parzen.densities.automatic.table.frames import Frame
from parzen.densities.automatic.table.margins import line_of
from parzen.densities.automatic.table.model import Layout, Model
from parzen.densities.density import Density
from parzen.densities.grids import Grid
from parzen.densities.storage import State
from parzen.densities.wording import counted, sizes
from parzen.engine.students import Students

_VALUES_PER_JOB = 1 << 17
_USUAL_ROWS = 1000
_NAMED = 6
_LONE = 0.15  # nats


class Fitted(NamedTuple):
    sample: Sample
    folds: Integers
    """For each row, the member that has not seen it."""
    members: list[Students]
    lifts: Floats
    """How much each row raises its own log-density through the margins, which have seen it."""

    def held_out(
        self, score: Callable[[Model, Floats], Floats], layout: Layout, rows: Integers
    ) -> Floats:
        groups = [np.flatnonzero(self.folds[rows] == fold) for fold in range(len(self.members))]
        scores = np.concatenate(
            [
                _in_parts(score, Model(layout, member), self.sample.points[rows[group]])
                for member, group in zip(self.members, groups, strict=True)
            ]
        )
        scores[np.concatenate(groups)] = scores.copy()
        return scores


class Unusual(NamedTuple):
    """The least likely rows, from the least likely on."""

    rows: Integers
    """Where each is in the input."""
    logpdf: Floats
    columns: list[Hashable]
    """The column that is most out of keeping with the rest of each row."""
    surprises: Floats
    """(rows, d): how far each column's log-density, given the others, is below its median."""

    def __repr__(self) -> str:
        found = zip(self.rows, self.logpdf, self.columns, strict=True)
        lines = [f"row {row}: log-density {log:.1f}, mostly for {key!r}" for row, log, key in found]
        return "\n".join(lines) or "no rows"


def _in_parts(score: Callable[[Model, Floats], Floats], model: Model, points: Floats) -> Floats:
    size = max(1, _VALUES_PER_JOB // points.shape[1] // (1 + len(model.mixture.means) // 256))
    starts = range(0, max(len(points), 1), size)
    return np.concatenate(
        run(lambda start: score(model, points[start : start + size]), starts, points.size * 5e-8)
    )


class Table(readings.Readings, Density):
    """The joint density of numbers, times and categories. Findings are mappings by column."""

    def __init__(
        self,
        columns: tuple[Column, ...],
        n: int,
        missing: int,
        size: float,
        model: Model,
        frame: Frame,
        fitted: Fitted | None = None,
    ) -> None:
        super().__init__(columns, n, missing)
        self._size, self._model, self._frame, self._held = size, model, frame, fitted
        self._sample = fitted.sample if fitted else None

    @property
    def bounds(self) -> dict[Hashable, Any]:  # type: ignore[override]
        """For each column that is no category or cycle, (low, high). None is an open end."""
        return {key: pair for key, pair in self._read(readings.bounds_of).items() if pair}

    @property
    def step(self) -> dict[Hashable, Any]:
        """For each column that is no category, the step to which it is rounded, or None."""
        return self._read(readings.step_of)

    @property
    def atoms(self) -> dict[Hashable, Any]:
        """For each column that is no category, its point masses and their shares of the data."""
        return self._read(readings.atoms_of)

    @property
    def period(self) -> dict[Hashable, Any]:  # type: ignore[override]
        """For each column that wraps, where its cycle starts and ends."""
        return {key: pair for key, pair in self._read(readings.period_of).items() if pair}

    @property
    def scale(self) -> dict[Hashable, str]:  # type: ignore[override]
        """For each column that is no category, "log" or "linear"."""
        return self._read(lambda line, _: "log" if line.logarithmic else "linear")

    def leave_one_out(self) -> Floats:
        """The log-density of each fitted row (see `rows`) under the mixtures that never saw it.

        Those are fitted without a fifth of the rows, this one among them. The findings stay.
        """
        fitted = self._with_rows("leave_one_out")
        layout, lifts = self._model.layout, fitted.lifts
        logs = fitted.held_out(Model.logpdf, layout, np.arange(len(lifts))) - lifts
        # A lone row has shaped the margin around it, and so must convince the mixture as well.
        lone = np.flatnonzero(lifts > _LONE)
        logs[lone] = np.minimum(logs[lone], fitted.held_out(Model.logpdf, layout.unmatched, lone))
        return logs

    def unusual(self, count: int = 10) -> Unusual:
        """The `count` rows that are least likely by `leave_one_out`, and what makes each so."""
        if not hasattr(count, "__index__") or operator.index(count) < 0:
            raise ValueError(f"count={count!r} is not a number of rows; give a whole number from 0")
        fitted = self._with_rows("unusual")
        logs = self.leave_one_out()
        worst = np.flatnonzero(logs <= np.sort(logs)[min(count, len(logs) - 1)])
        worst = worst[np.argsort(logs[worst], kind="stable")[:count]]
        usual = self._model.draw(np.random.default_rng(0), _USUAL_ROWS)
        blind = self._model.layout.unmatched
        medians = np.median(Model(blind, fitted.members[0]).logpdf_by_column(usual), axis=0)
        surprises = medians - fitted.held_out(Model.logpdf_by_column, blind, worst)
        keys = self.names or range(self.dimension)
        columns = [keys[axis] for axis in surprises.argmax(axis=1).tolist()]
        return Unusual(self.rows[worst], logs[worst], columns, surprises)

    def logpdf_by_column(self, points: Any) -> Floats:
        """Each column's log-density given the rest of its row: shape (m, d), or (d,) for one."""
        queries, shape = queries_of(points, self._columns, "points")
        out, finite = np.full(queries.shape, np.nan), np.isfinite(queries).all(axis=1)
        out[finite] = _in_parts(Model.logpdf_by_column, self._model, queries[finite])
        return out.reshape(*shape, self.dimension)

    def sample(self, n: int, rng: Any = None) -> Any:
        """`n` new rows, in the kind of table that was fitted and with its types."""
        coded = self._coded()
        return self._frame.holding(self._columns, Density.sample(coded, n, rng))

    def grid(self, size: Any = None, limits: Any = None) -> Grid:
        """The density on a grid. Every column needs a continuous part. See `Density.grid`."""
        self._require("grid", lambda coding: coding.warp)
        return super().grid(size, limits)

    def __repr__(self) -> str:
        kinds = [
            f"{key!r:.30} ({self._in_words(axis)})"
            for axis, key in enumerate((self.names or range(self.dimension))[:_NAMED])
        ]
        if self.dimension > _NAMED:
            kinds.append(counted(self.dimension - _NAMED, "more column"))
        return f"<density of {', '.join(kinds)}; {sizes(self.n, self.missing)}>"

    def _in_words(self, axis: int) -> str:
        coding = self._model.layout.codings[axis]
        atoms = len(coding.findings.atoms)
        if coding.warp is None:
            return counted(atoms, "level" if self._columns[axis].kind == "c" else "value")
        scale = "cyclic" if coding.findings.periodic else self.scale[self._key(axis)]
        return scale + f", {counted(atoms, 'atom')}" * bool(atoms)

    def _key(self, axis: int) -> Hashable:
        return self.names[axis] if self.names else axis

    def _label(self, axis: int) -> str:
        return label_of("data", self._columns[axis].name, axis, self.dimension)

    def _read(self, reading: Callable[[Line, Column], Any]) -> dict[Hashable, Any]:
        return {
            self._key(axis): reading(self._model.layout.codings[axis].line, column)
            for axis, column in enumerate(self._columns)
            if column.kind != "c"
        }

    def _with_rows(self, wanted: str) -> Fitted:
        if self._fitted(wanted).n < 2:
            raise ValueError(f"{wanted} needs at least 2 observations; there is 1")
        assert self._held
        return self._held

    def _require(self, wanted: str, suits: Callable[[Any], Any] = bool) -> None:
        for axis, coding in enumerate(self._model.layout.codings):
            if (labels := self._columns[axis].kind == "c") or not suits(coding):
                raise ValueError(
                    f"{self._label(axis)} holds {'categories' if labels else 'point masses'}, so "
                    f"the table has no {wanted}; leave that column out with marginal, or fix it "
                    "with conditional"
                )

    def _coded(self) -> "Table":
        """The same density in coordinates."""
        return self._with((Column(),) * self.dimension, self._model, self._frame)

    def _with(self, columns: tuple[Column, ...], model: Model, frame: Frame) -> "Table":
        return Table(columns, self.n, self.missing, self._size, model, frame)

    def _part(self, axes: list[int], model: Model) -> Density:
        columns = tuple(self._columns[axis] for axis in axes)
        if len(axes) > 1:
            return self._with(columns, model, self._frame.part(axes))
        return of_line(line_of(model, self._size), columns, self.n, self.missing)

    def _logpdf(self, queries: Floats) -> Floats:
        logs = np.where(np.isnan(queries).any(axis=1), np.nan, -np.inf)
        finite = np.isfinite(queries).all(axis=1)
        logs[finite] = _in_parts(Model.logpdf, self._model, queries[finite])
        return logs

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _probability_of_any(self, low: Floats | None, high: Floats | None) -> Floats:
        self._require("cdf or sf")
        return super()._probability_of_any(low, high)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        ends = np.broadcast_arrays(
            -np.inf if low is None else low, np.inf if high is None else high
        )
        return masses_in(self._model, *ends)

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        return self._model.draw(rng, count)

    def _moments(self) -> tuple[Floats, Floats]:
        self._require("mean or variance")
        return super()._moments()

    def modes(self) -> Array:
        """The local maxima that stand clear of their surroundings: shape (k, d), in order."""
        self._require("modes", lambda coding: not coding.choices)
        return super().modes()

    def _modes(self) -> Floats:
        from parzen.densities.automatic.table.summits import summits

        return summits(self._model)

    def _support(self) -> Box:
        findings = [coding.findings for coding in self._model.layout.codings]
        return Box([each.low for each in findings], [each.high for each in findings])

    def _bulk(self, depth: float) -> Box:
        boxes = [self._marginal([axis])._bulk(depth) for axis in range(self.dimension)]
        return Box([box.low[0] for box in boxes], [box.high[0] for box in boxes])

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        raise AssertionError("a table has several axes")

    def _marginal(self, axes: list[int]) -> Density:
        return self._part(axes, self._model.marginal(axes))

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        model = self._model
        for axis, value in sorted(zip(axes, values.tolist(), strict=True), reverse=True):
            place, slot, log = model.layout.codings[axis].encode(np.array([value]))
            if (np.isnan(place[0]) and np.isnan(slot[0])) or log[0] == -np.inf:
                raise ValueError(
                    f"given has a value that {self._label(axis)} cannot take; give one that occurs"
                )
            model = model.given(axis, value)
        return self._part([axis for axis in range(self.dimension) if axis not in axes], model)

    def _state(self) -> State:
        settings, arrays = saving.saved(self._size, self._model, self._frame)
        return State("table", self._columns, self.n, self.missing, settings, arrays)
