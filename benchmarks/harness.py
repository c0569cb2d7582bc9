"""Time each contestant of a job, and print how they compare."""

import contextlib
import io
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Entry:
    """One way to do a job, from the raw array to the result."""

    name: str
    run: Callable[[], Any]
    error: Callable[[Any], float]
    share: float = 1.0
    """The share of the job that `run` does, if all of it would take minutes."""


@dataclass
class Job:
    title: str
    entries: Callable[[], list[Entry]]
    """parzen's first. Called only if the job is chosen, as it makes the data."""
    target: float | None = None


def clusters(n: int, d: int, seed: int, draw: int = 0) -> np.ndarray:
    """Six Gaussian clusters. `seed` places them, and `draw` picks a sample from them."""
    rng = np.random.default_rng(seed)
    centres, deviations = rng.normal(0, 2, (6, d)), rng.uniform(0.3, 1.2, (6, 1))
    rng = np.random.default_rng([seed, draw + 1])
    which = rng.integers(6, size=n)
    return centres[which] + deviations[which] * rng.standard_normal((n, d))


def cauchy(n: int, d: int, seed: int, draw: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, draw]).standard_cauchy((n, d))


def timed(entry: Entry) -> tuple[float, float]:
    """The median time of about a second of runs, after one to warm up, and the error."""
    with contextlib.redirect_stdout(io.StringIO()):
        result = entry.run()
        times: list[float] = []
        spent = 0.0
        while spent < (3.0 if len(times) < 3 else 1.0):
            start = time.perf_counter()
            entry.run()
            times.append(time.perf_counter() - start)
            spent += times[-1]
    error = entry.error(result)
    time.sleep(0.3)  # BLAS and OpenMP threads spin for a while after their work
    return statistics.median(times) / entry.share, error


def report(job: Job, with_peers: bool) -> None:
    """Print a row of a Markdown table."""
    ours, *peers = job.entries()
    seconds, error = timed(ours)
    results, failures = [], []
    for peer in peers if with_peers else []:
        try:
            results.append((*timed(peer), peer))
        except ImportError:
            continue
        except (ValueError, RuntimeError, MemoryError) as failure:
            failures.append(f"{peer.name} raises {type(failure).__name__}")
    results.sort(key=lambda result: result[0])
    cells = [
        f"{peer.name} {'~' * (peer.share < 1)}{_duration(taken)} ({off:.0e})"
        for taken, off, peer in results
    ]
    ratio = f"**{results[0][0] / seconds:,.1f}x**" if results else ""
    target = f"{job.target:g}x" if job.target else ""
    row = [job.title, f"{_duration(seconds)} ({error:.0e})", *(cells[:1] or [""]), ratio, target]
    print("|", " | ".join([*row, "; ".join(cells[1:] + failures)]), "|", flush=True)


def _duration(seconds: float) -> str:
    number, unit = (seconds * 1e3, "ms") if seconds < 0.9995 else (seconds, "s")
    return f"{number:.3g} {unit}" if number < 999.5 else f"{number:,.0f} {unit}"
