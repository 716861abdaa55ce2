"""Times the reading of data files, and checks that the cost grows in proportion to the rows.

    python3 benches/reading.py target/release/tierfit

It runs `tierfit check`, which fits nothing. Every row is read, and a filter leaves few for the design.
"""

import argparse
import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import run

SIZES = (1_000_000, 10_000_000)
ROWS_A_GROUP = 50
RUNS = 5
# Ten times the rows may cost this many times as much a row, since larger tables outgrow the caches.
MOST_GROWTH = 1.25
SPEC = "data: {path: data.csv, steps: [filter: x > 3]}\nmodels:\n  m:\n    formula: y ~ x + (1 | g)\n"


def clean(y: float, x: float, group: int) -> str:
    return f"{y:.4f},{int(y > 0)},{x:.4f},{group}\n"


def european(y: float, x: float, group: int) -> str:
    return f'{y:.4f};{int(y > 0)};{x:.4f};"Müller {group}"\r\n'.replace(".", ",")


Layout = tuple[str, Callable[[float, float, int], str], str]
LAYOUTS: dict[str, Layout] = {
    "clean": ("y,b,x,g\n", clean, "utf-8"),
    "european": ("y;b;x;g\r\n", european, "cp1252"),
}


def write(file: Path, layout: Layout, n_rows: int) -> None:
    header, row, encoding = layout
    draw = random.Random(1)
    n_groups = n_rows // ROWS_A_GROUP
    with file.open("w", encoding=encoding, newline="") as out:
        out.write(header)
        for _ in range(n_rows):
            out.write(row(draw.gauss(0, 2), draw.gauss(0, 1), draw.randrange(n_groups)))


def measure(binary: str, spec: Path) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of one run."""
    cost = run([binary, "check", str(spec)], threads=os.cpu_count() or 1)
    return cost.cpu, cost.megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the built program")
    binary = parser.parse_args().binary
    is_proportional = True
    print("| File | Rows | File MB | CPU seconds | Peak MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        data, spec = Path(folder, "data.csv"), Path(folder, "spec.yaml")
        spec.write_text(SPEC)
        for name, layout in LAYOUTS.items():
            costs = []
            for n_rows in SIZES:
                write(data, layout, n_rows)
                seconds, peak = min(measure(binary, spec) for _ in range(RUNS))
                size = data.stat().st_size / 2**20
                print(f"| {name} | {n_rows:,} | {size:.0f} | {seconds:.2f} | {peak:.0f} |")
                costs.append((seconds / n_rows, peak / n_rows))
            is_proportional &= all(large <= MOST_GROWTH * small for small, large in zip(*costs))
    if not is_proportional:
        print("The cost grew faster than the rows.", file=sys.stderr)
    return 0 if is_proportional else 1


if __name__ == "__main__":
    sys.exit(main())
