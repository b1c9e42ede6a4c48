"""Time our code beside its peers, and print Markdown tables.

To add rows, put a module in this folder with a function ``rows()`` that yields ``Row`` or ``Figure``.
Keep ``rows()`` itself cheap, since a filtered run calls it too: do the work inside the rows' functions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter, process_time
from typing import Any, NamedTuple

SAMPLE_SECONDS = 0.02  # a quick call is repeated to fill this time
ROW_SECONDS = 2.0  # a contender that has used this much is sampled no further
SAMPLES = 7


class NotMeasured(Exception):
    """Raise this, with the reason, where a peer or a tool is missing."""


class Timed(NamedTuple):
    """Return this from a contender that times itself: another process, a browser, one iteration of many."""

    seconds: float
    result: Any = None


@dataclass(frozen=True)
class Row:
    """Our call against the fastest of its peers.

    ``same(our_result, peer_result)`` must return true, or the row fails without a ratio. Pass None only
    where the results cannot agree, and say why in ``note``. ``floor`` is the least ratio that will do.
    ``setup``, if given, runs first and is not timed.
    """

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    same: Callable[[Any, Any], Any] | None
    floor: float | None = None
    note: str = ""
    setup: Callable[[], Any] | None = None

    HEADINGS = ("Case", "Ours", "Fastest peer", "Its time", "Ratio", "Floor", "Met", "Note")

    def run(self) -> tuple[list[str], bool]:
        """Return the row's cells, and whether it passed."""
        if self.setup:
            self.setup()
        ours = _Contender(self.ours)
        peers = {name: _Contender(call) for name, call in self.peers.items()}
        for name, peer in peers.items():
            if self.same and not self.same(ours.result, peer.result):
                return [self.name, "", name, "", "", "", "**no**", "the results differ"], False
        for _ in range(SAMPLES):
            for contender in (ours, *peers.values()):
                contender.sample()
        fastest = min(peers, key=lambda name: peers[name].best)
        ratio = peers[fastest].best / ours.best
        met = self.floor is None or ratio >= self.floor
        verdict = ["", ""] if self.floor is None else [f"{self.floor:g}×", "yes" if met else "**no**"]
        times = _duration(ours.best), fastest, _duration(peers[fastest].best)
        return [self.name, *times, f"{_digits(ratio)}×", *verdict, self.note], met


@dataclass(frozen=True)
class Figure:
    """A measurement with no peer, such as memory or page weight. It must not exceed ``limit``."""

    name: str
    measure: Callable[[], float]
    unit: str
    limit: float | None = None
    note: str = ""

    HEADINGS = ("Measure", "Value", "Limit", "Met", "Note")

    def run(self) -> tuple[list[str], bool]:
        """Return the row's cells, and whether it passed."""
        value = self.measure()
        met = self.limit is None or value <= self.limit
        verdict = (
            ["", ""] if self.limit is None else [f"{self.limit:g}{self.unit}", "yes" if met else "**no**"]
        )
        return [self.name, f"{_digits(value)}{self.unit}", *verdict, self.note], met


def report(rows: list[Row | Figure]) -> int:
    """Run the rows, print each as it ends, and return how many failed."""
    failures, headings = 0, ()
    for row in rows:
        if headings != row.HEADINGS:
            headings = row.HEADINGS
            print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
        try:
            cells, met = row.run()
        except NotMeasured as reason:
            cells, met = [row.name, "not measured", *[""] * (len(headings) - 3), str(reason)], True
        print(f"| {' | '.join(cells)} |", flush=True)
        failures += not met
    return failures


class _Contender:
    """A call, with its first result and its best CPU time so far."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self.call, self.best, self.spent, self.repeats = call, math.inf, 0.0, 1
        self.result = self._time()

    def sample(self) -> None:
        if self.spent < ROW_SECONDS:
            self._time()

    def _time(self) -> Any:
        wall, cpu = perf_counter(), process_time()
        for _ in range(self.repeats):
            result = self.call()
        seconds = (process_time() - cpu) / self.repeats
        self.spent += perf_counter() - wall
        if isinstance(result, Timed):
            seconds, result = result
        else:
            self.repeats = math.ceil(SAMPLE_SECONDS / max(seconds, 1e-6))
        self.best = min(self.best, seconds)
        return result


def _digits(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_digits(seconds * scale)} {unit}"
