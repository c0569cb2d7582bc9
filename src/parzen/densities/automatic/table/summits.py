"""The modes of a table whose columns are all continuous."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial import KDTree

from parzen.compiled.jit import Floats
from parzen.densities.automatic.table.model import Model
from parzen.engine.students import Rows, log_density

_DRAWS, _NEIGHBOURS = 4000, 20
_LEAST_RISE = 0.5  # in log-density, above the pass to a higher mode
_LEAST_SHARE = 0.02  # of the draws, above that pass


def summits(model: Model) -> Floats:
    """Hills are told apart on a graph of fixed draws, and then each is climbed."""
    codings = model.layout.codings

    def points_at(places: Floats) -> Floats:
        return np.stack([c.unrounded(line) for c, line in zip(codings, places.T, strict=True)], 1)

    def heights_of(points: Floats) -> tuple[Floats, Floats]:
        places, slopes = np.stack([c.smooth(x) for c, x in zip(codings, points.T, strict=True)], 1)
        logs = log_density(model.mixture, Rows(places.T, points[:, :0])) + slopes.sum(axis=0)
        return places.T, logs

    places, logs = heights_of(model.draw(np.random.default_rng(0), _DRAWS, rounded=False))
    order = np.argsort(-logs)
    places, logs = places[order], logs[order]
    root = np.linalg.cholesky(
        np.einsum("k,kij->ij", np.exp(model.mixture.log_weights), model.mixture.scatters)
    )
    white = np.linalg.solve(root, places.T).T
    steps = 1e-5 * np.r_[np.zeros((1, len(root))), np.eye(len(root)), -np.eye(len(root))]

    def depth(at: Floats) -> tuple[float, Floats]:
        around = heights_of(points_at((at + steps) @ root.T))[1]
        ahead, behind = np.split(around[1:], 2)
        return logs[0] - around[0], (behind - ahead) / 2e-5

    tops = [
        minimize(depth, white[start], jac=True, method="BFGS", options={"gtol": 1e-7}).x
        for start in _hills(logs, np.asarray(KDTree(white).query(white, _NEIGHBOURS)[1]).tolist())
    ]
    distinct = [
        top for i, top in enumerate(tops) if all(abs(top - t).max() > 0.01 for t in tops[:i])
    ]
    found = points_at(np.array(distinct) @ root.T)
    return found[np.lexsort(found.T[::-1])]


def _hills(logs: Floats, neighbours: list[list[int]]) -> list[int]:
    """The highest draw of each hill that stands clear. The draws are in falling order."""
    above, sizes = list(range(len(logs))), [1] * len(logs)

    def top_of(draw: int) -> int:
        while above[draw] != draw:
            above[draw] = draw = above[above[draw]]
        return draw

    def stands_clear(top: int, level: float) -> bool:
        return bool(logs[top] - level > _LEAST_RISE and sizes[top] > _LEAST_SHARE * len(logs))

    for draw, near in enumerate(neighbours):
        highest, *others = sorted({top_of(other) for other in near if other < draw} | {draw})
        for top in others:
            if not stands_clear(top, logs[draw]):
                above[top] = highest
                sizes[highest] += sizes[top]
    return [top for top, at in enumerate(above) if top == at and stands_clear(top, -np.inf)] or [0]
