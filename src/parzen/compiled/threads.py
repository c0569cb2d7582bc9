"""Share work between cores.

Work is cut by its size, never by the number of threads, so results do not depend on that number.
Threads live for one call, which keeps the library safe to use after a fork.
"""

import os
from collections.abc import Callable, Iterable
from threading import Thread
from typing import TypeVar

Job = TypeVar("Job")

_WORTH_THREADS = 3e-4  # seconds of work
_chosen_count: int | None = None


def set_threads(count: int | None) -> None:
    """Use at most `count` threads from now on.

    `None` restores the default: the variable PARZEN_NUM_THREADS if it is set, or else the number
    of cores that the process may run on.
    """
    global _chosen_count
    _chosen_count = None if count is None else _checked(count, "count")


def get_threads() -> int:
    """The number of threads that a large job would use now."""
    if _chosen_count:
        return _chosen_count
    if setting := os.environ.get("PARZEN_NUM_THREADS"):
        return _checked(setting, "PARZEN_NUM_THREADS")
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _checked(count: object, name: str) -> int:
    if not str(count).isdecimal() or int(str(count)) < 1:
        raise ValueError(f"{name}={count!r} is not a number of threads; give a whole number from 1")
    return int(str(count))


def run(task: Callable[[Job], object], jobs: Iterable[Job], seconds: float) -> None:
    """Call `task` on each job, on several threads if the estimated `seconds` in all repay that.

    Keep each job well under a second: Ctrl-C takes effect between jobs.
    """
    if seconds < _WORTH_THREADS:
        for job in jobs:
            task(job)
        return
    listed = list(jobs)
    waiting = iter(listed)
    failures: list[BaseException] = []

    def work() -> None:
        try:
            for job in waiting:
                if failures:
                    break
                task(job)
        except BaseException as failure:
            failures.append(failure)

    helpers = [Thread(target=work) for _ in range(min(get_threads(), len(listed)) - 1)]
    try:
        for helper in helpers:
            helper.start()
        work()
        for helper in helpers:
            helper.join()
    except BaseException as failure:
        failures.append(failure)
    if failures:
        raise failures[0]
