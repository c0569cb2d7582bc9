"""Whole scripts, from starting Python to its exit."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.harness import Entry, Job

DATA = "import numpy as np; x = np.random.default_rng(0).normal(size=1000); q = 2 * x[:200]"
OURS = "import parzen as pz; print(pz.kde(x, bandwidth='scott').pdf(q).sum())"
SCIPY = "from scipy.stats import gaussian_kde; print(gaussian_kde(x)(q).sum())"
DEFAULTS = "import parzen as pz; d = pz.kde(x); d.grid(); d.logpdf(q[:5])"


def script(code: str, **variables: str) -> float:
    command = [sys.executable, "-c", f"{DATA}; {code}"]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
    return float(done.stdout or 0)


def first_run() -> float:
    with tempfile.TemporaryDirectory() as empty:
        return script(f"{DEFAULTS}; {OURS}", NUMBA_CACHE_DIR=empty)


def error(found: float) -> float:
    return abs(found / script(SCIPY) - 1)


def jobs(seed: int) -> list[Job]:
    warm = [
        Entry("parzen", partial(script, OURS), error),
        Entry("SciPy", partial(script, SCIPY), error),
    ]
    return [
        Job("script: import, fit 1,000, evaluate 200", lambda: warm, round(1 / 1.3, 2)),
        Job(
            "script: first run of `auto`, `grid`, `logpdf`",
            lambda: [Entry("parzen", first_run, error)],
        ),
    ]
