"""Share work between cores.

Work is cut by its size, never by the number of threads, so results do not depend on that number.
Threads live for one call, which keeps the library safe to use after a fork.
"""

import os
from _thread import LockType, allocate_lock, start_new_thread
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import local
from typing import Any, Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_THREADS = 3e-4  # seconds of work
_chosen_count: int | None = None
_this_thread = local()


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


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep work on the calling thread, where something else shares out the cores."""
    before, _this_thread.in_a_job = getattr(_this_thread, "in_a_job", False), True
    try:
        yield
    finally:
        _this_thread.in_a_job = before


def run(task: Callable[[Job], Result], jobs: Sequence[Job], seconds: float) -> list[Result]:
    """`task` of each job, on several threads if the estimated `seconds` in all repay that.

    Keep each job well under a second: Ctrl-C takes effect between jobs.
    """
    if seconds < _WORTH_THREADS or getattr(_this_thread, "in_a_job", False):
        return [*map(task, jobs)]
    waiting = iter(range(len(jobs)))
    results: dict[int, Result] = {}
    failures: list[BaseException] = []

    def work() -> None:
        try:
            _this_thread.in_a_job = len(jobs) > 1
            for index in waiting:
                if failures:
                    break
                results[index] = task(jobs[index])
        except BaseException as failure:
            failures.append(failure)
        finally:
            _this_thread.in_a_job = False

    def help_out(done: LockType) -> None:
        work()
        done.release()

    # `threading.Thread` would wait for each thread to start, which a short job notices.
    helpers = []
    try:
        for _ in range(min(get_threads(), len(jobs)) - 1):
            (done := allocate_lock()).acquire()
            start_new_thread(help_out, (done,))
            helpers.append(done)
        work()
        while helpers:
            with helpers[-1]:
                helpers.pop()
    except BaseException as failure:
        failures.append(failure)
        for done in helpers:
            done.acquire()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(jobs))]


class lazy(Generic[Result]):
    """A property that is computed once, or once by each thread that races to it.

    Before Python 3.12 `cached_property` takes one lock for all instances, which stalls threads
    and, if held at a fork, hangs the child.
    """

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
