"""The kernels run in Triton's interpreter, which is made as strict about tensors as a GPU is."""

from importlib.util import find_spec

import pytest

collect_ignore = ["compile_for_hopper.py"]

INSTALLED = find_spec("torch") and find_spec("triton")
if INSTALLED:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_INTERPRET", "1")  # Triton reads it as each kernel is defined
        import parzen.engine.gpu.loop  # noqa: F401


@pytest.fixture(autouse=True)
def launches(monkeypatch):
    """The grid and the options of each launch, whose arguments are checked on the way."""
    found = []
    if not INSTALLED:
        return found
    import numpy as np
    import torch
    from triton.runtime.interpreter import InterpretedFunction

    run = InterpretedFunction.run

    def checked(function, *arguments, grid, **options):
        for value in (*arguments, *options.values()):
            if isinstance(value, torch.Tensor):
                assert value.is_contiguous()
                assert value.device.type == "cpu"
            else:
                assert type(value) in (int, bool)  # a float would become float32
        assert all(0 < size <= most for size, most in zip(grid, (2**31 - 1, 65535), strict=False))
        found.append(options | {"grid": grid, "dtype": getattr(arguments[0], "dtype", None)})
        with np.errstate(all="ignore"):  # a GPU does not warn
            return run(function, *arguments, grid=grid, **options)

    def refuse(*arguments, **options):
        raise TypeError("NumPy cannot read a tensor on a GPU")

    monkeypatch.setattr(InterpretedFunction, "run", checked)
    monkeypatch.setattr(torch.Tensor, "__array__", refuse)
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    return found
