"""Clocks, fresh processes and tables."""

import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def warm(job, repeats=5):
    """The median time of a few calls, after one that is not counted."""
    job()
    return statistics.median(seconds(job) for _ in range(repeats))


def peak_gb():
    """This process's peak memory. Linux's ru_maxrss would include its parent's."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9
    with open("/proc/self/status", encoding="ascii") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024e-9


def fresh(function, *arguments):
    """Call a function in a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(title, rows):
    def cell(value):
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else "" if value is None else value

    print(f"\n## {title}\n")
    for i, row in enumerate(rows):
        if not i:
            print(f"| {' | '.join(row)} |\n|{' --- |' * len(row)}")
        print(f"| {' | '.join(map(cell, row.values()))} |", flush=True)
