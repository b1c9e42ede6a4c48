"""Once a reader has moved a live control, draw the other frames while the kernel has nothing to do."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

Index = tuple[int, ...]
REST = 0.05  # seconds to keep out of the way after a move, in case another follows
BREATH = 0.002  # seconds between frames, in which the kernel can take a request


class DrawAhead:
    """Calls `draw`, which keeps what it has drawn, on each frame: the likeliest next move first."""

    def __init__(self, draw: Callable[[Index], object], shape: Index) -> None:
        self.draw, self.shape = draw, shape
        self.waiting: Iterator[Index] = iter(())
        self.loop = None
        with suppress(RuntimeError):  # outside a kernel there is no idle time to use
            self.loop = asyncio.get_running_loop()  # it also runs the cells, so never during one

    def start(self, index: list[int], moved: int, step: int) -> None:
        self.waiting = self._likeliest_first(index, moved, step)
        if self.loop is not None:
            self.loop.call_soon_threadsafe(self.loop.call_later, BREATH, self._next, self.waiting, REST)

    def _likeliest_first(self, index: list[int], moved: int, step: int) -> Iterator[Index]:
        def distance(frame: Index) -> tuple[int, int]:
            gaps = [abs(a - b) for a, b in zip(frame, index, strict=True)]
            return sum(map(bool, gaps)), sum(gaps)

        again = min(max(index[moved] + step, 0), self.shape[moved] - 1)
        yield (*index[:moved], again, *index[moved + 1 :])
        yield from sorted(product(*map(range, self.shape)), key=distance)

    def _next(self, queue: Iterator[Index], pause: float) -> None:
        if self.loop is not None and queue is self.waiting and (frame := next(queue, None)) is not None:
            with suppress(RuntimeError):  # not kept, so it will show if the reader gets there
                self.draw(frame)
            self.loop.call_later(pause, self._next, queue, BREATH)
