"""Keep work on the calling thread, where something else shares out the cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from parzen.compiled.threads import _this_thread


@contextmanager
def one_thread() -> Iterator[None]:
    before, _this_thread.in_a_job = getattr(_this_thread, "in_a_job", False), True
    try:
        yield
    finally:
        _this_thread.in_a_job = before
