"""Labelled rows as the classifier takes them, and its answers as columns."""

import numpy as np
import polars as pl

from parzen.cli.inputs import Inputs, is_measured, note_gaps
from parzen.cli.terminal import progress
from parzen.compiled.jit import Floats
from parzen.data.categories import factorise
from parzen.data.columns import column_for
from parzen.data.sample import sample_of
from parzen.data.tables import Array, values_of
from parzen.densities.classes.fitting import classifier_of

_FOLDS = 5
_MOST_LEVELS = 100


class Training:
    """The rows of a file, of which those with a label and no missing value teach the rest."""

    def __init__(self, inputs: Inputs, labels: pl.Series, method: str, notes: list[str]) -> None:
        self._method, self._notes, self._frame = method, notes, inputs.frame
        self._codes, self._classes = factorise(labels, "--label")
        if not 2 <= len(self._classes) <= _MOST_LEVELS:
            raise ValueError(
                f"--label {labels.name!r} has {len(self._classes):,} different value(s); "
                f"choose a column with 2 to {_MOST_LEVELS} classes"
            )
        for column in inputs.frame:
            if not is_measured(column) and column.n_unique() > _MOST_LEVELS:
                raise ValueError(
                    f"column {column.name!r} has over {_MOST_LEVELS} categories; name the columns "
                    "to use, or group its categories with parzen merge"
                )
        note_gaps(inputs.frame, "are left out", notes)
        self._points = self._coordinates(inputs.frame)
        self._masses = {name: column.to_numpy() for name, column in inputs.masses.items()}
        labelled = np.column_stack([self._codes, self._points])
        kept = sample_of(labelled, **self._masses).kept
        self._known = np.ones(len(labelled), bool) if kept is None else kept

    def classify(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The answers for new rows, whose columns are in the same order."""
        note_gaps(rows, "are not classified", self._notes)
        with progress("classifying"):
            return self._columns(self._probabilities(self._known, self._coordinates(rows)))

    def classify_own_rows(self, seed: int | None) -> pl.DataFrame:
        """No row is classified with the help of its own label."""
        known = np.flatnonzero(self._known)
        if len(known) < _FOLDS:
            raise ValueError(f"only {len(known)} complete rows have a label; give {_FOLDS} or more")
        # Dealt class by class, so that each fold has its share of each.
        shuffled = np.random.default_rng(seed).permutation(known)
        folds = np.full(len(self._codes), _FOLDS)
        folds[shuffled[np.argsort(self._codes[shuffled], kind="stable")]] = (
            np.arange(len(known)) % _FOLDS
        )
        found = np.empty((len(folds), len(self._classes)))
        with progress("classifying", len(used := np.unique(folds))) as advance:
            for fold in used:
                asked = folds == fold
                found[asked] = self._probabilities(self._known & ~asked, self._points[asked])
                advance()
        self._note_accuracy(found[known].argmax(axis=1))
        return self._columns(found)

    def _coordinates(self, rows: pl.DataFrame) -> Floats:
        """A category becomes a column of 0 and 1 for each of its levels."""
        parts = []
        for fitted, given in zip(self._frame, rows, strict=True):
            label = f"column {given.name!r}"
            if is_measured(fitted):
                coding = column_for(values_of(fitted, label), fitted.name, label)
                parts.append(coding.read(given, label))
            else:
                levels = fitted.drop_nulls().unique().sort()
                parts += [(given == level).cast(pl.Float64).to_numpy() for level in levels]
        return np.column_stack(parts)

    def _probabilities(self, teachers: Array, points: Floats) -> Floats:
        found = np.full((len(points), len(self._classes)), np.nan)
        if len(complete := np.flatnonzero(np.isfinite(points).all(axis=1))):
            masses = {name: values[teachers] for name, values in self._masses.items()}
            present, codes = np.unique(self._codes[teachers].astype(int), return_inverse=True)
            sample = sample_of(self._points[teachers], **masses)
            logs = classifier_of(sample, codes, method=self._method).log_probabilities(
                points[complete]
            )
            found[complete] = 0
            found[np.ix_(complete, present)] = np.exp(logs)
        return found

    def _note_accuracy(self, predicted: Array) -> None:
        actual = self._codes[self._known].astype(int)
        masses = next((values[self._known] for values in self._masses.values()), None)
        totals = np.bincount(actual, masses)
        self._notes.append(
            f"{np.average(predicted == actual, weights=masses):.1%} of {len(actual):,} labelled "
            f"rows were classified correctly by the other rows; always guessing "
            f"{self._classes[totals.argmax()]!r} gets {totals.max() / totals.sum():.1%}"
        )

    def _columns(self, probabilities: Floats) -> pl.DataFrame:
        likeliest = pl.Series(probabilities.argmax(axis=1)).set(
            pl.Series(np.isnan(probabilities[:, 0])), None
        )
        shares = {f"p_{name}": p for name, p in zip(self._classes, probabilities.T, strict=True)}
        return pl.DataFrame({"predicted": pl.Series(self._classes).gather(likeliest), **shares})
