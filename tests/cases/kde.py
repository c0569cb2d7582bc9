import numpy as np
import oracle

import parzen as pz
from cases import LINE, PLANE, SPACE

MATRIX = np.array([[0.5, 0.3, 0.1], [0.3, 0.6, -0.1], [0.1, -0.1, 0.4]])


def kde(data, bandwidth=0.6, then=lambda density, place: density, **fixed):
    def make(unit=1.0, origin=0.0, repeats=1, **rows):
        def place(x):
            return None if x is None else origin + unit * x

        options = {
            k: [tuple(map(place, v))] * np.ndim(data) if k in ("bounds", "period") else v
            for k, v in fixed.items()
        }
        width = (
            bandwidth
            if isinstance(bandwidth, str)
            else np.multiply(bandwidth, unit ** max(np.ndim(bandwidth), 1))
        )
        return then(
            pz.kde(place(np.repeat(data, repeats, axis=0)), bandwidth=width, **options, **rows),
            place,
        )

    return make


CASES = {
    **{kernel: kde(LINE, kernel=kernel) for kernel in oracle.KERNELS},
    "auto": kde(LINE, "auto"),
    "one bound": kde(LINE, bounds=(0, None), kernel="exponential"),
    "two bounds": kde(LINE, 3.0, bounds=(0, 7)),
    "bounded cosine": kde(LINE, 2.0, bounds=(0, 7), kernel="cosine"),
    "periodic": kde(LINE, 0.9, period=(0, 7)),
    "periodic linear": kde(LINE, 9.0, period=(0, 7), kernel="linear"),
    "adaptive": kde(LINE, adaptive=True),
    "adaptive bounded biweight": kde(LINE, adaptive=True, bounds=(0, 7), kernel="biweight"),
    "marginal": kde(SPACE, MATRIX, lambda density, place: density.marginal(1)),
    "conditional": kde(
        SPACE, MATRIX, lambda density, place: density.conditional({0: place(3), 2: place(0.5)})
    ),
    "plane": kde(PLANE, [0.5, 0.8]),
    "plane matrix": kde(PLANE, MATRIX[:2, :2]),
    "plane bounded": kde(PLANE, bounds=(0, 7)),
    "plane periodic adaptive": kde(PLANE, period=(0, 7), adaptive=True),
    "plane conditional": kde(
        SPACE, MATRIX, lambda density, place: density.conditional({1: place(3)}), adaptive=True
    ),
}
