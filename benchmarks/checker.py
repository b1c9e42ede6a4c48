"""Time the checker on every step of the book: ``python -m benchmarks.checker``."""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from unittest.mock import patch

import prml_nb
from prml_nb.symbolic import decide

BOOK = Path(__file__).parents[1] / "book"
MEDIAN_AT_MOST = 0.030  # seconds


def times_by_status() -> dict[str, list[float]]:
    """Run the notebooks without their figures and boxes, and note the processor time of each verdict."""
    times: dict[str, list[float]] = defaultdict(list)
    original = decide.decide

    def timed(claim: decide.Claim) -> decide.Decision:
        start = time.process_time()
        decision = original(claim)
        times[decision.status].append(time.process_time() - start)
        return decision

    skipped = dict.fromkeys(["explore", "still", "question", "scratchpad"], lambda *args, **options: None)
    with patch.object(decide, "decide", timed), patch.multiple(prml_nb, **skipped):
        for notebook in sorted(BOOK.glob("ch*/*.ipynb")):
            namespace: dict[str, object] = {}
            for cell in json.loads(notebook.read_text("utf-8"))["cells"]:
                if cell["cell_type"] == "code":
                    exec("".join(cell["source"]), namespace)
    return times


if __name__ == "__main__":
    by_status = times_by_status()
    by_status["all"] = [seconds for found in by_status.values() for seconds in found]
    for status, found in by_status.items():
        ninth = quantiles(found, n=10)[-1] if len(found) > 1 else found[0]
        figures = f"median {median(found):.3f} s, nine in ten {ninth:.3f} s, longest {max(found):.2f} s"
        print(f"{status:10} {len(found):4} steps: {figures}")
    sys.exit(median(by_status["all"]) > MEDIAN_AT_MOST)
