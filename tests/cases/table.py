import numpy as np

import parzen as pz
from cases import PLANE


def plane(unit=1.0, origin=0.0, repeats=1, **rows):
    data = origin + unit * np.repeat(PLANE, repeats, axis=0)
    return pz.density(data, bounds=None, step=None, atoms=None, **rows)


CASES = {"plane table": plane}
