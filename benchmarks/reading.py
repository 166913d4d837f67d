"""Time and peak memory of reading a 40-column DataShop transaction export.

python benchmarks/reading.py [ROWS ...]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

MEASURE = """
import json, resource, sys, time
from lkt_helpers.logs.read import read_log
start = time.perf_counter()
log = read_log(sys.argv[1], quiet=True)
seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(json.dumps({"kept": len(log), "seconds": seconds, "peak_gb": peak / 1e9}))
"""


def transactions(first_row, rows):
    """The headers and columns of some rows of an export, 500 rows to a student."""
    rng = np.random.default_rng(first_row)
    row = np.arange(first_row, first_row + rows)
    student, problem, step = row // 500, rng.integers(400, size=rows), rng.integers(8, size=rows)
    kc, right = (problem + step) % 120, rng.random(rows) < 0.7
    seconds = student * 7919 % 10**7 + row % 500 * 31
    time = pd.Series(np.datetime64("2023-09-01T08:00:00") + seconds).astype(str).tolist()

    def each(pattern, numbers):
        return [pattern.format(number) for number in numbers.tolist()]

    def pick(condition, yes, no):
        return np.where(condition, yes, no).tolist()

    return [
        ("Row", each("{}", row + 1)),
        ("Sample Name", ["All Data"] * rows),
        ("Transaction Id", each("{0:016x}{0:016x}", rng.integers(2**62, size=rows))),
        ("Anon Student Id", each("Stu_{:032x}", student * 2654435761)),
        ("Session Id", each("session-{}", row // 100)),
        ("Time", time),
        ("Time Zone", ["US/Eastern"] * rows),
        ("Duration (sec)", pick(row % 50 == 0, ".", each("{}", rng.integers(1, 31, rows)))),
        ("Student Response Type", ["ATTEMPT"] * rows),
        ("Student Response Subtype", [""] * rows),
        ("Tutor Response Type", ["RESULT"] * rows),
        ("Tutor Response Subtype", [""] * rows),
        ("Level (Unit)", each("Unit {}", problem // 40)),
        ("Level (Section)", each("Section {}", problem // 10)),
        ("Problem Name", each("problem-{}", problem)),
        ("Problem View", each("{}", rng.integers(1, 4, rows))),
        ("Problem Start Time", time),
        ("Step Name", each("cell{} UpdateTextField", step)),
        ("Attempt At Step", pick(rng.random(rows) < 0.75, "1", "2")),
        ("Is Last Attempt", pick(right, "1", "0")),
        ("Outcome", pick(right, "CORRECT", "INCORRECT")),
        ("Selection", each("cell{}", step)),
        ("Action", ["UpdateTextField"] * rows),
        ("Input", pick(row % 997 == 0, '"5 inches', each("{}", rng.integers(1000, size=rows)))),
        ("Feedback Text", pick(right, "", "Not quite. Check the denominator, señor.")),
        ("Feedback Classification", [""] * rows),
        ("Help Level", [""] * rows),
        ("Total Num Hints", each("{}", rng.integers(4, size=rows))),
        ("Condition Name", pick(student % 2, "blocked", "interleaved")),
        ("Condition Type", ["schedule"] * rows),
        ("KC (Default)", each("skill {}", kc)),
        ("KC Category (Default)", [""] * rows),
        ("KC (Default)", pick(step == 0, each("skill {}", (kc + 1) % 120), "")),
        ("KC Category (Default)", [""] * rows),
        ("KC (Single-KC)", ["Single-KC"] * rows),
        ("KC Category (Single-KC)", [""] * rows),
        ("KC (Unique-step)", each("KC{}", problem * 8 + step)),
        ("KC Category (Unique-step)", [""] * rows),
        ("School", each("School {}", student % 20)),
        ("Class", each("Class {}", student // 25)),
    ]


def write_export(path, rows, batch=50_000):
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for first in range(0, rows, batch):
            headers, columns = zip(*transactions(first, min(batch, rows - first)))
            lines = [headers] * (first == 0) + list(zip(*columns))
            file.writelines("\t".join(cells) + "\n" for cells in lines)


def measure(rows):
    """Read an export of this many rows in a fresh process, on Linux or macOS."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.txt")
        write_export(path, rows)
        result = json.loads(subprocess.check_output([sys.executable, "-c", MEASURE, path]))
        return {"rows": rows, "file_gb": path.stat().st_size / 1e9, **result}


def main():
    results = pd.DataFrame(measure(int(rows)) for rows in sys.argv[1:] or [10**6])
    print(results.round(2).to_string(index=False))


if __name__ == "__main__":
    main()
