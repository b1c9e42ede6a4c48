"""Limits on work. Counting steps gives the same verdict on every machine; the clock is a backstop."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class OutOfBudget(BaseException):
    """Not an Exception, so that no handler inside sympy swallows it."""


@dataclass
class _Allowance:
    steps: float
    deadline: float


_allowances: ContextVar[tuple[_Allowance, ...]] = ContextVar("allowances", default=())


def spend(steps: int = 1) -> None:
    """Count some steps of work, and raise OutOfBudget if any limit in force is passed."""
    for allowance in _allowances.get():
        before, allowance.steps = allowance.steps, allowance.steps - steps
        time_to_look = before // 64 != allowance.steps // 64  # reading the clock costs more than a step
        if allowance.steps < 0 or (time_to_look and time.process_time() > allowance.deadline):
            raise OutOfBudget


@contextmanager
def at_most(steps: int) -> Iterator[None]:
    """Abandon the block quietly after so many steps. An outer limit still raises."""
    try:
        with budget(steps):
            yield
    except OutOfBudget:
        if any(outer.steps < 0 or time.process_time() > outer.deadline for outer in _allowances.get()):
            raise


@contextmanager
def budget(steps: int, seconds: float = float("inf")) -> Iterator[None]:
    """Allow so many steps, and so much processor time. A busy machine does not shorten it."""
    allowance = _Allowance(steps, time.process_time() + seconds)
    token = _allowances.set((*_allowances.get(), allowance))
    try:
        if sys.platform == "emscripten" or seconds == float("inf"):  # in a browser, the page ends the worker
            yield
        else:
            with _interrupt_at(allowance.deadline):
                yield
    finally:
        _allowances.reset(token)


@contextmanager
def _interrupt_at(deadline: float) -> Iterator[None]:
    """sympy's own searches count no steps and can run for ever, so a second thread watches the clock."""
    import ctypes
    import threading

    thread, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            if time.process_time() > deadline:  # unlike a signal, this works on Windows and in any thread
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfBudget))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
