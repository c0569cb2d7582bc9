"""Compile every kernel for sm_90, and print what each became as JSON. It needs no GPU.

The routes are run as they are, with a driver that compiles in place of launching. So the variants
are those that Triton itself derives from the real arguments.
"""

import json
import re
import subprocess
import sys
from itertools import product
from tempfile import NamedTemporaryFile
from types import SimpleNamespace

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget

from parzen.data.sample import sample_of
from parzen.engine.gpu import neighbourhoods, route
from parzen.engine.gpu.forms import form_of
from parzen.engine.mixture import mixture_of
from parzen.kernels import KERNELS, kernel_named


def compiled_kernels(capability):
    found, launch = {}, triton.JITFunction.run

    def compile_only(function, *arguments, grid, warmup, **options):
        kernel = launch(function, *arguments, grid=grid, warmup=True, **options)
        found[kernel.hash] = kernel, options

    triton.JITFunction.run = compile_only
    route.place_of = neighbourhoods.place_of = lambda *given: torch.device("cpu")
    driver = SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", capability, 32),
    )
    triton.runtime.driver.set_active(driver)
    # Triton would specialise on integers that are 1 or multiples of 16.
    shapes = [(1, 1), (2048, 16), (200, 2), (3, 33)]
    metrics = ["euclidean", "manhattan", "chebyshev", "haversine"]
    for (count, dimension), name, metric in product(shapes, KERNELS, metrics):
        if metric == "haversine" and dimension != 2:
            continue
        sample, kernel = sample_of(np.zeros((count, dimension))), kernel_named(name, metric)
        shear, factors = (np.eye(33), np.ones(3)) if count == 3 else (None, None)
        sums = route.GpuSum(mixture_of(sample, kernel, [1.0] * dimension, shear, factors, "cuda"))
        for way in sums._ways():
            own = torch.arange(count) if count % 2 else None
            sums._launch(way, form_of(sums._points, way, way.rows), count, own)
    for count, dimension in shapes:
        near = neighbourhoods.GpuNeighbourhoods(np.ones((count, dimension)), np.ones(count), "cuda")
        near.at(np.ones(dimension))
    return found.values()


def facts_of(kernel, options):
    with NamedTemporaryFile(suffix=".cubin") as file:
        file.write(kernel.asm["cubin"])
        file.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "-res-usage", file.name]
        usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return {
        "name": kernel.name,
        "method": options.get("METHOD"),
        "compact": options.get("COMPACT"),
        "double": "f32" not in kernel.asm["ttir"],
        "shared": kernel.metadata.shared,
        "registers": int(re.search(r"REG:(\d+)", usage)[1]),
        "spilled": int(re.search(r"STACK:(\d+)", usage)[1]),
        "instructions": sorted(set(re.findall(r"\s([a-z]\w+(?:\.[\w:]+)+)\s", kernel.asm["ptx"]))),
    }


if __name__ == "__main__":
    capability = int(sys.argv[1]) if sys.argv[1:] else 90
    print(json.dumps([facts_of(*found) for found in compiled_kernels(capability)]))
