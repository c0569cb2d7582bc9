"""Data larger than memory: `python -m benchmarks.streaming PART`, with `--values` to scale it.

These compare parzen with itself and with the reading of a file, so they are not in the main table.
"""

import argparse
import pickle
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

import parzen as pz

CHUNK = 1_000_000


def seconds(run, repeats=3):
    """The least of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def stream(values=1e9, length=4 * CHUNK):
    """Every chunk is new. The time to draw it is left out, as it is for the data in memory."""
    rng, chunk, summary, updating = np.random.default_rng(0), np.empty(length), pz.Summary(), 0.0
    pz.kde(pz.Summary().update(rng.normal(size=CHUNK))).grid(1024)
    for _ in range(max(int(values) // length, 1)):
        rng.standard_normal(out=chunk)
        updating += seconds(lambda: summary.update(chunk), 1)
    bandwidths = "auto", pz.bandwidth(summary)
    ends = [seconds(lambda h=h: pz.kde(summary, bandwidth=h).grid(1024), 1) for h in bandwidths]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{pz.kde(summary)}\npeak memory {megabytes:.0f} MB (goal: under 500)")
    data = rng.normal(size=min(summary.n, 50 * CHUNK))
    for h, end in zip(bandwidths, ends, strict=True):
        streamed = summary.n / (updating + end)
        whole = len(data) / seconds(lambda h=h: pz.kde(data, bandwidth=h).grid(1024))
        print(
            f"bandwidth {h:.5}: {streamed / 1e6:.0f} million values/s streamed, {whole / 1e6:.0f} "
            f"in memory: {streamed / whole:.2f}x (goal: 0.5x)"
        )


def parquet(values=2e8):
    import polars as pl

    from parzen.cli import main

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "values.parquet")
        pl.DataFrame({"x": np.random.default_rng(0).normal(size=int(values))}).write_parquet(path)
        command = ["kde", str(path), "x", "--stream", "--size", "1024", "-o", f"{folder}/out.csv"]
        whole = seconds(lambda: pl.read_parquet(path))
        summed = seconds(lambda: pl.scan_parquet(path).sum().collect(engine="streaming"))
        ours = seconds(lambda: main(command))
    print(
        f"parzen kde {ours:.2f} s; polars reads it whole in {whole:.2f} s ({ours / whole:.2f}x), "
        f"and streams a sum in {summed:.2f} s ({ours / summed:.2f}x)"
    )


def workers(values=3.2e8, partitions=16):
    """The workers draw the values, which stands in for reading them."""
    import dask.array as da
    from distributed import Client, LocalCluster

    rows = int(values) // partitions
    data = da.random.default_rng(0).standard_normal(rows * partitions, chunks=rows)
    times = []
    for count in 1, 2:
        settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=count, **settings) as cluster, Client(cluster):
            pz.kde(da.random.default_rng(0).standard_normal(8 * CHUNK, chunks=CHUNK)).grid(1024)
            times.append(seconds(lambda: pz.kde(data).grid(1024), 2))
    print(
        f"one worker {times[0]:.2f} s, two {times[1]:.2f} s: {times[0] / times[1]:.2f}x (goal: "
        "1.7x)"
    )
    summary = pz.Summary().update(np.random.default_rng(0).normal(size=rows))
    merge = seconds(lambda: pz.Summary().merge(summary).merge(summary))
    print(
        f"each partition of {8 * rows / 1e6:.0f} MB takes {times[0] / partitions:.2f} s and sends "
        f"{len(pickle.dumps(summary)) / 1e6:.1f} MB of cells and {8 * 1024:,} bytes of grid; "
        f"merging two summaries takes {merge * 1e3:.0f} ms"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stream, parquet, workers)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.streaming", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--values", type=float, help="how many, such as 1e8")
    options = parser.parse_args()
    parts[options.part](*filter(None, [options.values]))
