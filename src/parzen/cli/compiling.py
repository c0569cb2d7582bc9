"""Explain the wait when a loop is not yet in the cache."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, cast

from numba.core import event

from parzen.cli.terminal import say


@cache
def announce() -> None:
    say("compiling for this machine, which takes some seconds; later runs skip this")


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        announce()

    def on_end(self, _: Any) -> None:
        pass


def announcing() -> AbstractContextManager[None]:
    return cast(AbstractContextManager[None], event.install_listener("numba:compile", _Listener()))
