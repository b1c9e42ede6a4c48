"""A limit on processor time, because sympy can search for ever."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that no handler inside sympy swallows it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in this thread after so much processor time. A busy machine does not shorten it."""
    thread, deadline = ctypes.c_ulong(threading.get_ident()), time.process_time() + seconds
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.1):
            if time.process_time() > deadline:  # unlike a signal, this works on Windows and in any thread
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
