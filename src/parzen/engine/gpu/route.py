"""Send each query through ever more precise passes on a GPU, until one can vouch for it."""

import math
from typing import Any

import numpy as np
import torch

from parzen.compiled.elementary import LN2
from parzen.compiled.threads import lazy
from parzen.data.tensors import Tensor, on_host
from parzen.engine.gpu import forms, loop
from parzen.engine.gpu.devices import on_device, place_of
from parzen.engine.gpu.errors import Rounding, product_error, whitening_error
from parzen.engine.gpu.forms import Form, Way, form_of, joined, tiled, untiled
from parzen.engine.mixture import Mixture
from parzen.engine.pairs import distances
from parzen.engine.routes import middle_of, some_rows
from parzen.kernels import NORM_ORDERS

_FEW_AXES = 8
_PROGRAMS = 2048  # enough to keep any card busy, and within the limit on a grid's second axis
_VALUES_PER_BATCH = 1 << 24
_LOOSEST = 0.01  # the bounds are of the first order
_LONGEST = {torch.float32: 1e12, torch.float64: 1e100}  # so that no square overflows
_LOWEST_SINGLE = -30.0  # a compact kernel's log height, so that no term underflows
_NORMS = {"manhattan": distances.MANHATTAN, "chebyshev": distances.CHEBYSHEV}


class GpuSum:
    """A mixture on a GPU. Its points and the queries may be arrays or tensors of any width."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture, self._place = mixture, place_of(mixture.device, mixture.points)
        self._points = self._sent(mixture.points)
        heights = self._sent(mixture.log_heights())
        lowest, self._highest = map(float, heights.aminmax())
        self._log_heights, self._lowest = heights - self._highest, lowest - self._highest
        self._least_factor = 1.0 if mixture.factors is None else float(mixture.factors.min())
        self._shear = self._sent(np.ones((1, 1)) if mixture.shear is None else mixture.shear)
        whole = forms.HALF_PRODUCTS.columns
        self._batch = max(_VALUES_PER_BATCH // len(mixture.widths) // whole, 1) * whole
        self._built: dict[Way, tuple[Form, Tensor]] = {}

    def log_sums(self, queries: Any, rtol: float, left_out: Any = None) -> Tensor:
        """The logarithms as float64 on the GPU. Each query ignores the point in `left_out`."""
        out = torch.empty(len(queries), dtype=torch.float64, device=self._place)
        for start in range(0, len(queries), self._batch):
            part = slice(start, start + self._batch)
            own = None if left_out is None else self._sent(left_out[part])
            batch = self._sent(queries[part]).double()
            out[part] = self._by_passes(batch, min(rtol, _LOOSEST), own)
        return out.add_(self._mixture.log_factor + self._highest)

    def _by_passes(self, queries: Tensor, rtol: float, left_out: Tensor | None) -> Tensor:
        out = queries.new_full((len(queries),), -math.inf)
        out.masked_fill_(queries.isnan().any(dim=1), math.nan)
        waiting = queries.isfinite().all(dim=1)
        for way in self._ways():
            if not len(rows := waiting.nonzero()[:, 0]):
                break
            own = None if left_out is None else left_out[rows]
            if way is forms.RAW:
                form = form_of(queries[rows], way, way.rows)
                out[rows] = self._launch(way, form, len(rows), own)[0]
            elif found := self._attempt(way, queries[rows], rtol, own):
                vouched, logs = found
                out[rows[vouched]] = logs
                waiting.index_fill_(0, rows[vouched], False)
        return out

    def _ways(self) -> list[Way]:
        """The quickest first."""
        kernel = self._mixture.kernel
        if kernel.metric == "haversine":
            return [forms.RAW]
        in_squares = kernel.metric == "euclidean" and not self._rooted
        many = in_squares and len(self._mixture.widths) > _FEW_AXES
        ways = [forms.HALF_PRODUCTS, forms.DOUBLE_PRODUCTS] if many else [forms.SINGLE]
        uneven = kernel.compact and self._lowest < _LOWEST_SINGLE
        return [*ways[int(uneven) :], forms.DOUBLE, forms.RAW]

    def _attempt(
        self, way: Way, queries: Tensor, rtol: float, left_out: Tensor | None
    ) -> tuple[Tensor, Tensor] | None:
        """The rows that this way answers within `rtol`, and those answers."""
        kernel, (count, dimension) = self._mixture.kernel, self._points.shape
        rounding = Rounding(way, kernel, count, dimension, self._longest, self._whitening_error)
        if not (rounding.of_adding() < rtol and self._longest < _LONGEST[way.dtype]):
            return None
        queries, points = self._whitened(queries), self._prepared(way)[0]
        lengths = self._lengths(queries)
        # Queries that would fail even on top of the data are not tried.
        hope = rounding._replace(product=product_error(way, dimension, points, points))
        least = hope.margins(lengths) if kernel.compact else hope.of_smooth_sum(lengths, 0.0)
        if not len(rows := (least < rtol).nonzero()[:, 0]):
            return None
        form, lengths = form_of(queries[rows], way, way.rows), lengths[rows]
        rounding = rounding._replace(product=product_error(way, dimension, points, form))
        own = None if left_out is None else left_out[rows]
        if kernel.compact:
            low, high = self._launch(way, form, len(rows), own, rounding.margins(lengths))
            logs = (low + high) / 2
            errors = torch.where(high == -math.inf, 0.0, (high - low) / 2) + rounding.of_adding()
        else:
            logs = self._launch(way, form, len(rows), own)[0]
            errors = rounding.of_smooth_sum(lengths, (math.log(count) - logs).clamp(min=0))
        return rows[errors < rtol], logs[errors < rtol]

    def _launch(
        self, way: Way, queries: Form, count: int, left_out: Tensor | None, margins: Tensor = None
    ) -> tuple[Tensor, Tensor]:
        """The least and the greatest logarithm that the margins allow."""
        kernel, (points, terms) = self._mixture.kernel, self._prepared(way)
        rows, (tiles, steps) = len(queries.sizes), points.coordinates.shape[:2]
        span = math.ceil(tiles / math.ceil(_PROGRAMS / rows))
        parts = math.ceil(tiles / span)
        out = terms.new_empty((parts, rows, 2, way.rows), dtype=torch.float64)
        zeros = terms.new_zeros(count)
        series = self._sent((kernel.polynomial or (0.0, 1.0))[::-1]).to(way.dtype)
        with torch.cuda.device_of(out):
            loop.sum_pairs[rows, parts](
                *(queries.coordinates, queries.sizes),
                tiled((zeros if margins is None else margins)[:, None].to(way.dtype), way.rows),
                tiled((zeros if left_out is None else left_out)[:, None].long(), way.rows),
                *(points.coordinates, points.sizes, terms),
                *(self._divisors, self._shear, self._arc_series, series, out, steps, tiles, span),
                norm=_NORMS.get(kernel.metric, distances.EUCLIDEAN),
                sheared=int(self._mixture.shear is not None),
                arcs=len(self._arc_series) * (kernel.metric == "haversine"),
                terms=len(series),
                rooted=int(self._rooted),
                leaving=int(left_out is not None),
                METHOD=way.method,
                COMPACT=kernel.compact,
                ROWS=way.rows,
                COLUMNS=way.columns,
                STEP=way.step,
                num_warps=way.warps,
                # If fused, 1 − r²·narrowing might not round to 0 on a kernel's very edge.
                enable_fp_fusion=not (kernel.compact and way is forms.RAW),
            )
        first, second = untiled(out, count).unbind(dim=2)
        if kernel.compact:
            return first.sum(dim=0).log(), second.sum(dim=0).log()
        logs = (first.log() + second * LN2).logsumexp(dim=0)
        return logs, logs

    def _prepared(self, way: Way) -> tuple[Form, Tensor]:
        """The points, and for each its height and the factor on its squared distances."""
        if way not in self._built:
            kernel, factors, raw = self._mixture.kernel, self._mixture.factors, way is forms.RAW
            batches = self._points.split(self._batch)
            form = joined(
                form_of(x.double() if raw else self._whitened(x), way, way.columns) for x in batches
            )
            heights, narrowing = self._log_heights, torch.ones_like(self._log_heights)
            if factors is not None:
                narrowing = self._sent((factors / (1.0 if raw else self._least_factor)) ** -2)
            if kernel.compact:
                heights, nothing, scale = heights.exp(), 0.0, kernel.radius**-2
            else:
                heights, nothing = heights / LN2, -math.inf
                scale = LN2**-2 if self._rooted else 0.5 / LN2
            # A factor of 0 would turn a point that is left out, and so infinitely far, into NaN.
            narrowing = (narrowing * scale).clamp(min=torch.finfo(way.dtype).tiny)
            terms = [
                tiled(values[:, None].to(way.dtype), way.columns, padding=padding)
                for values, padding in ((heights, nothing), (narrowing, 1.0))
            ]
            built = form, torch.cat(terms, dim=1).contiguous()
            # Another stream may be the next to read these, and it would not wait for this one.
            torch.get_device_module(self._place).synchronize(self._place)
            self._built[way] = built
        return self._built[way]

    def _sent(self, values: Any) -> Tensor:
        return on_device(values, self._place)

    def _whitened(self, rows: Tensor) -> Tensor:
        offsets = rows.double() - self._centre
        offsets = offsets if self._mixture.shear is None else offsets @ self._shear.T
        return offsets.div_(self._widths).div_(self._least_factor)

    def _lengths(self, rows: Tensor) -> Tensor:
        return rows.norm(NORM_ORDERS[self._mixture.kernel.metric], dim=1)

    @property
    def _rooted(self) -> bool:
        return self._mixture.kernel.name in ("exponential", "linear")

    @lazy
    def _centre(self) -> Tensor:
        return self._sent(
            middle_of(on_host(some_rows(self._points, 101), "data").astype(np.float64))
        )

    @lazy
    def _widths(self) -> Tensor:
        return self._sent(np.array(self._mixture.widths, np.float64))

    @lazy
    def _longest(self) -> float:
        """Infinite or NaN if whitening overflows."""
        lengths = [self._lengths(self._whitened(x)).max() for x in self._points.split(self._batch)]
        return float(torch.stack(lengths).max())

    @lazy
    def _whitening_error(self) -> float:
        return whitening_error(self._mixture)

    @lazy
    def _divisors(self) -> Tensor:
        """For each raw offset, and last for the squared distance.

        One width for all axes is left for last, so that (3, 4) is exactly on the edge of 5.
        """
        widths = self._mixture.widths
        if min(widths) < max(widths):
            return self._sent(np.array([*widths, 1.0]))
        on_sphere = self._mixture.kernel.metric == "haversine"
        unit = widths[0] if on_sphere else 2 * math.frexp(widths[0])[0]
        return self._sent([widths[0] / unit] * len(widths) + [min(max(unit * unit, 1e-300), 1e300)])

    @lazy
    def _arc_series(self) -> Tensor:
        return self._sent(distances.ARCTANGENT[::-1])
