import numpy as np

import parzen as pz
from cases import LINE


def automatic(data, **ranges):
    def make(unit=1.0, origin=0.0, repeats=1, **rows):
        placed = {name: tuple(origin + unit * end for end in ends) for name, ends in ranges.items()}
        # The rule that non-negative data have no mass below 0 rightly depends on the origin.
        options = {"bounds": None} | placed
        return pz.density(origin + unit * np.repeat(data, repeats), **options, **rows)

    return make


CASES = {
    "automatic": automatic(LINE),
    "automatic bounded": automatic(LINE, bounds=(0, 7)),
    "automatic periodic": automatic(LINE, period=(0, 7)),
}
