"""An empty region in Python: what it costs beside a plain timer, and what it reads."""
import statistics
import time
import timeit

import tare

CALLS = 100_000


class Timer:
    def __enter__(self) -> None:
        self.start = time.perf_counter()

    def __exit__(self, *exception: object) -> None:
        self.elapsed = time.perf_counter() - self.start


def cost(statement: str) -> float:
    return timeit.timeit(statement, globals={**globals(), "timer": Timer()}, number=CALLS) / CALLS


pairs = [(cost("with tare.region('empty'): pass"), cost("with timer: pass")) for _ in range(9)]
ours, theirs = (1e9 * statistics.median(side) for side in zip(*pairs))
reads = tare.profile()["scopes"][0]["counters"]["wall-time"]["median"]
print(f"An empty region costs {ours:.0f} ns, and a context manager that reads perf_counter twice "
      f"{theirs:.0f} ns.\nRatio {ours / theirs:.2f}, target 1: "
      f"{'met' if ours < theirs else 'MISSED'}. Its median reads {reads:.0f} ns.")
