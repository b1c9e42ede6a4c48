"""A long fit shows its progress; a short one prints nothing."""

import os
import sys
from collections.abc import Iterable, Iterator, Sized
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 5.0
REFRESH_SECONDS = 0.5


def progress(items: Iterable[Item], label: str) -> Iterator[Item]:
    """Yield the items. Once the loop has run for a while, count them on one line of standard error."""
    started = monotonic()
    due, line = started + QUIET_SECONDS, ""
    try:
        for count, item in enumerate(items, start=1):
            if (now := monotonic()) >= due and _is_watched():
                total = f" of {len(items)}" if isinstance(items, Sized) else ""
                due, line = now + REFRESH_SECONDS, f"{label} {count}{total}, {now - started:.0f} s"
                print(f"\r{line:<60}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if line:
            print(f"\r{'':<{max(60, len(line))}}\r", end="", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    """While the site is being built, the line would end up on a page."""
    return os.environ.get("PRML_NB_STATIC") != "1"
