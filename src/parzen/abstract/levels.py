"""Merge the levels that predict a numeric response alike."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.categories import Categories, CategoryMerging, check_pairs
from parzen.abstract.ordering import in_reading_order
from parzen.abstract.points import means_by
from parzen.abstract.results import check_choice, checked_k
from parzen.abstract.rows import all_coded, coded, name_of, rows_from, separated
from parzen.abstract.suggestion import chance_cost
from parzen.abstract.wording import subject
from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.tables import Array
from parzen.engine.merging.costs import LOG_VARIANCE, SQUARES
from parzen.engine.merging.greedy import ADJACENT, ANY, Run


class Response(NamedTuple):
    column: Column
    centre: float
    means: Floats
    """For each level, less `centre`."""
    objective: float
    """Before any merge."""


class LevelMerging(CategoryMerging[Response]):
    """Groups of levels with a like response. Unordered ones are in the order of their means."""

    @property
    def means(self) -> Array:
        """The mean response in each group."""
        levels, response = self._fit
        means = means_by(self._level_codes, response.means[:, None], levels.masses)
        return response.column.decode(means[:, 0] + response.centre)

    @property
    def objective(self) -> float:
        """The sum of squares within the groups, or if variances are unequal Σ n·ln(variance)."""
        return self._fit[1].objective + self.total_cost

    def _subject(self) -> str:
        levels, response = self._fit
        return f"{subject('merged levels', levels.column.name)} for {response.column.name!r}"


def merge_levels(
    data: Any,
    response: Any,
    k: int | str = "auto",
    *,
    ordered: bool = False,
    variance: str = "equal",
    weights: Any = None,
    counts: Any = None,
) -> LevelMerging:
    """Merge the levels of a category whose numeric response is most alike, until `k` are left.

    L levels take O(L log L) time, or about O(L²) if they are unordered with unequal variances.

    Parameters
    ----------
    data
        n categories, of any type. Rows with a missing value are left out and counted.
    response
        n numbers, or the name of their column if `data` is a frame.
    k
        The number of groups. "auto" takes the last, up to 10, before the cost jumps, and counts
        no cost that chance might give.
    ordered
        Whether only neighbours merge, in the order that the frame declares or else sorted, with
        "5-9" before "10-14".
    variance
        "equal" costs the rise in the sum of squares. "unequal" costs the rise in Σ n·ln(variance),
        and so also keeps apart levels of unlike spread. If some level is then constant, every
        group gets one pseudo-observation at the overall variance.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.

    >>> merge_levels(list("aabbcc"), [1, 2, 8, 9, 2, 3]).mapping
    {'a': 'a, c', 'b': 'b', 'c': 'a, c'}
    """
    wanted = checked_k(k)
    check_choice(variance, "variance", ("equal", "unequal"))
    check_choice(ordered, "ordered", (False, True))
    table, (y, weights, counts) = separated(data, response=response, weights=weights, counts=counts)
    if len(table.columns) > 1:
        raise ValueError(
            f"data has {len(table.columns)} columns beside the response; give one of categories"
        )
    lines = [*all_coded(table, True), coded(y, name_of(response), "response", False)]
    rows = rows_from(lines, weights, counts, "response")
    sample, codes, values = rows.sample, rows.codes(0), rows.sample.points[:, 1]
    column = sample.columns[0]
    if ordered:
        column, places = in_reading_order(column)
        codes = places.argsort()[codes]
    masses = np.bincount(codes, rows.masses).astype(float)
    count, sizes = len(masses), masses * rows.worth

    # From one of a level's own values, so that a constant level has no scatter at all.
    own, span = np.full(count, np.inf), sample.box.high[1] - sample.box.low[1] or 1.0
    np.minimum.at(own, codes, values)
    offsets, centre = (values - own[codes]) / span, float(np.median(own))
    shifts = means_by(codes, offsets[:, None], rows.masses)[:, 0]
    scatters = (
        sizes * means_by(codes, np.square(offsets - shifts[codes])[:, None], rows.masses)[:, 0]
    )
    means = (own - centre) / span + shifts
    order = np.arange(count) if ordered else np.argsort(means, kind="stable")
    within = float(scatters.sum())
    overall = (within + sizes @ np.square(means - np.average(means, weights=sizes))) / sizes.sum()

    if variance == "equal" or not overall:
        tree = Run(np.c_[sizes, means][order], SQUARES, ADJACENT).finish()
        unit, spare = span * span / rows.worth, sample.size - count
        tree, objective = tree._replace(costs=tree.costs * unit), within * unit
        objective = objective if variance == "equal" else -math.inf
        chance = chance_cost(count, 1, ordered) * within / spare * unit if spare >= 1 else None
    else:
        if not ordered:
            check_pairs(column, "variance='equal'")
        prior, scatters = float(not scatters.all()), scatters / overall
        terms = (sizes + prior) * np.log((scatters + prior) / (sizes + prior))
        groups = np.c_[sizes, means / math.sqrt(overall), scatters, terms][order]
        tree = Run(groups, LOG_VARIANCE, ADJACENT if ordered else ANY, prior).finish()
        objective = float(terms.sum() + sizes.sum() * (math.log(overall) + 2 * math.log(span)))
        chance = chance_cost(count, 2, ordered)
    levels = Categories(column, order.argsort(), masses, rows.weighted, ordered, chance)
    fit = levels, Response(sample.columns[1], centre, means * span, objective)
    return LevelMerging(fit, tree, wanted, sample.n, sample.missing)
