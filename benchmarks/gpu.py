"""Time `device="cuda"` beside the installed GPU peers, check it, and print a Markdown table.

Every entry goes from float32 tensors on the card to log-densities there, so parzen's includes the
fit. Flash-SD-KDE is not a package: put a checkout of it on PYTHONPATH.
"""

import argparse
import math
import sys
from functools import partial

import numpy as np

import parzen
from benchmarks.harness import Entry, Job, clusters, report
from parzen.engine.gpu.devices import place_of

SIZES = [(10**6, 10**5, 2), (10**6, 10**5, 16), (10**6, 10**5, 128), (60_000, 10_000, 784)]
_CHECKED = 256
_PAIRS_AT_ONCE = 1 << 28


def _log_constant(data, h):
    return -math.log(len(data)) - data.shape[1] * math.log(h * math.sqrt(2 * math.pi))


def _cdist_sums(queries, data):
    import torch

    return (torch.cdist(queries, data).square() * -0.5).logsumexp(dim=1)


def cdist(data, queries, h, sums=_cdist_sums):
    import torch

    scaled, chunks = data / h, (queries / h).split(max(_PAIRS_AT_ONCE // len(data), 1))
    return torch.cat([sums(chunk, scaled) for chunk in chunks]) + _log_constant(data, h)


def exact(data, queries, h):
    """By differences in float64, which share nothing with parzen's kernels."""
    import torch

    data = data.double()
    logs = [(((data - query) / h).square().sum(dim=1) * -0.5).logsumexp(dim=0) for query in queries]
    return torch.stack(logs) + _log_constant(data, h)


def keops(data, queries, h):
    from pykeops.torch import LazyTensor

    squares = LazyTensor(queries[:, None] / h).sqdist(LazyTensor(data[None] / h))
    return (-0.5 * squares).logsumexp(dim=1)[:, 0] + _log_constant(data, h)


def flash(data, queries, h):
    from kernels.flash_sd_kde.padded_nd import gaussian_kde_triton_padded_nd as sums

    return sums(data, queries, h, return_unnormalized=True).log() + _log_constant(data, h)


def flash_16(data, queries, h):
    from flash_sd_kde.kde import kde_eval

    return kde_eval(data, queries, h).log()


def ours(data, queries, h, rtol):
    return parzen.kde(data, bandwidth=h, rtol=rtol, device="cuda").logpdf(queries)


def compare(n, m, d, seed, place):
    """Print the two rows for one size, and return the peers that are not installed."""
    import torch

    data, queries = (
        torch.tensor(clusters(count, d, seed, draw), dtype=torch.float32, device=place)
        for draw, count in enumerate((n, m))
    )
    h = float(data.std(dim=0).mean()) * n ** (-1 / (d + 4))  # Scott's rule
    rows = np.linspace(0, m - 1, min(m, _CHECKED)).astype(int).tolist()
    expected, absent = exact(data, queries[rows], h), set()

    def entry(name, function, most=None):
        def run():
            try:
                logs = function(data, queries, h)
            except ImportError:
                absent.add(name)
                raise
            except Exception as failure:
                if most is not None:
                    raise
                # Peers that compile kernels fail in many ways, and must not end the table.
                print(f"{name} in {d}-D: {failure!r:.200}", file=sys.stderr)
                raise RuntimeError(name) from failure
            return logs[rows].cpu()  # which waits for the card

        def error(logs):
            off = float((logs - expected.cpu()).abs().max())
            if most is not None and not off <= most:
                raise SystemExit(f"parzen is off by {off:.1e} at rtol={most:g} and d = {d}")
            return off

        return Entry(name, run, error)

    torch.compiler.reset()  # past 8 shapes, a function would silently go uncompiled
    peers = [
        entry("cdist", cdist),
        entry("compiled cdist", partial(cdist, sums=torch.compile(_cdist_sums, dynamic=False))),
        entry("KeOps", keops),
        entry("Flash-SD-KDE", flash),
        *[entry("Flash-SD-KDE for 16-D", flash_16)] * (d == 16),
    ]
    for rtol, rivals in ((1e-3, peers), (1e-6, [])):
        entries = [entry("parzen", partial(ours, rtol=rtol), rtol), *rivals]
        title = f"{n:,} × {m:,} in {d}-D, rtol {rtol:g}"
        report(Job(title, entries.copy, 2 if rivals else None), with_peers=True)
    return absent


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other data")
    parser.add_argument("--toy", action="store_true", help="tiny sizes, for Triton's interpreter")
    options, place = parser.parse_args(arguments), place_of("cuda")
    import torch
    import triton

    real = place.type == "cuda"
    card = (
        torch.cuda.get_device_name(place) if real else "Triton's interpreter (times mean nothing)"
    )
    print(f"{card}; PyTorch {torch.__version__}; Triton {triton.__version__}\n")
    print("| Job | parzen (error) | Fastest peer (error) | Ratio | Goal | Other peers |")
    print("|---|---|---|---|---|---|")
    sizes = [(30, 8, d) for _, _, d in SIZES] if options.toy else SIZES
    if absent := set().union(*(compare(*size, options.seed, place) for size in sizes)):
        print(f"\nNot installed: {', '.join(sorted(absent))}")


if __name__ == "__main__":
    main()
