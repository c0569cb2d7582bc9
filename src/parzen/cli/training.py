"""Labelled rows as the classifier takes them, and its answers as columns."""

from typing import Any

import numpy as np
import polars as pl

from parzen.cli.inputs import Inputs, is_measured, note_gaps
from parzen.cli.terminal import progress
from parzen.compiled.jit import Floats
from parzen.data.categories import factorise
from parzen.data.columns import column_for
from parzen.data.sample import sample_of
from parzen.data.tables import values_of
from parzen.densities.classes.fitting import classifier_of

_FOLDS = 5
_MOST_LEVELS = 100


class Training:
    """The rows of a file, of which those with a label and no missing value teach the rest."""

    def __init__(
        self, inputs: Inputs, labels: pl.Series, method: str, device: str, notes: list[str]
    ) -> None:
        self._method, self._notes, self._frame = method, notes, inputs.frame
        self._device = device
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
        sample = sample_of(np.column_stack([self._codes, self._points]), **inputs.masses)
        if sample.n < _FOLDS:
            raise ValueError(f"only {sample.n} complete rows have a label; give {_FOLDS} or more")
        self._known = np.ones(len(labels), bool) if sample.kept is None else sample.kept
        self._argument = next(iter(inputs.masses), "weights")
        self._masses = np.where(self._known, inputs.masses.get(self._argument, 1), 0.0)

    def classify(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The answers for new rows, whose columns are in the same order."""
        note_gaps(rows, "are not classified", self._notes)
        with progress("classifying"):
            return self._columns(self._probabilities(self._masses, self._coordinates(rows)))

    def classify_own_rows(self, seed: int | None) -> pl.DataFrame:
        """No row is classified with the help of its own label."""
        held = self._deal(np.random.default_rng(seed))
        in_all = held.sum(axis=0)
        found, correct = np.zeros((len(in_all), len(self._classes))), np.zeros(len(in_all))
        with progress("classifying", _FOLDS + 1) as advance:
            for fold in held:
                asked = fold > 0
                answers = self._probabilities(in_all - fold, self._points[asked])
                shares = fold[asked] / in_all[asked]
                found[asked] += answers * shares[:, None]
                correct[asked] += (answers.argmax(axis=1) == self._codes[asked]) * shares
                advance()
            found[~self._known] = self._probabilities(in_all, self._points[~self._known])
        self._note_accuracy(correct[self._known])
        return self._columns(found)

    def _deal(self, rng: np.random.Generator) -> Floats:
        """How much of each row's mass each fold holds: shape (folds, rows)."""
        known, held = np.flatnonzero(self._known), np.zeros((_FOLDS, len(self._known)))
        if self._argument == "counts":  # a row stands for that many, which part ways
            counts = self._masses[known].astype(np.int64)
            held[:, known] = rng.multinomial(counts, np.full(_FOLDS, 1 / _FOLDS)).T
        else:  # class by class, so that each fold has its share of each
            known = rng.permutation(known)
            known = known[np.argsort(self._codes[known], kind="stable")]
            held[np.arange(len(known)) % _FOLDS, known] = self._masses[known]
        return held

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

    def _probabilities(self, masses: Floats, points: Floats) -> Floats:
        """By the rows that have any of `masses`."""
        found = np.full((len(points), len(self._classes)), np.nan)
        if len(complete := np.flatnonzero(np.isfinite(points).all(axis=1))):
            teachers = masses > 0
            given: dict[str, Any] = {self._argument: masses[teachers]}
            present, codes = np.unique(self._codes[teachers].astype(int), return_inverse=True)
            sample = sample_of(self._points[teachers], **given)
            logs = classifier_of(
                sample, codes, method=self._method, device=self._device
            ).log_probabilities(points[complete])
            found[complete] = 0
            found[np.ix_(complete, present)] = np.exp(logs)
        return found

    def _note_accuracy(self, correct: Floats) -> None:
        masses = self._masses[self._known]
        shares = np.bincount(self._codes[self._known].astype(int), masses) / masses.sum()
        self._notes.append(
            f"{np.average(correct, weights=masses):.1%} of the labelled rows were classified "
            f"correctly by the others; always guessing {self._classes[shares.argmax()]!r} gets "
            f"{shares.max():.1%}"
        )

    def _columns(self, probabilities: Floats) -> pl.DataFrame:
        likeliest = pl.Series(probabilities.argmax(axis=1)).set(
            pl.Series(np.isnan(probabilities[:, 0])), None
        )
        shares = {f"p_{name}": p for name, p in zip(self._classes, probabilities.T, strict=True)}
        return pl.DataFrame({"predicted": pl.Series(self._classes).gather(likeliest), **shares})
