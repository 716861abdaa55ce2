#!/usr/bin/env python3
"""Measures how often the default 95% intervals cover the truth; docs/standard-errors.md has the method."""

from __future__ import annotations

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

FORMULA = "y ~ within + between + (1 | group)"
TRUTH = {"within": 0.3, "between": 0.5}
GROUP_DEVIATION = 0.7
LEAST, MOST = 93.0, 97.0


def draw(family: str, predictor: float, rng: random.Random) -> float:
    """One outcome."""
    if family == "gaussian":
        return rng.gauss(predictor, 1)
    if family == "binomial":
        return int(rng.random() < 1 / (1 + math.exp(0.5 - predictor)))
    # The arrivals of a unit Poisson process, up to the mean.
    count, time = 0, rng.expovariate(1)
    while time < math.exp(predictor):
        count, time = count + 1, time + rng.expovariate(1)
    return count


def simulate(family: str, n_groups: int, size: int, rng: random.Random) -> str:
    """A data set as CSV: `within` is a standard normal, and `between` is 1 in half the groups."""
    lines = ["y,within,between,group"]
    for group in range(n_groups):
        between, effect = group % 2, rng.gauss(0, GROUP_DEVIATION)
        for _ in range(size):
            within = round(rng.gauss(0, 1), 4)
            predictor = TRUTH["within"] * within + TRUTH["between"] * between + effect
            lines.append(f"{draw(family, predictor, rng)},{within},{between},{group}")
    return "\n".join(lines) + "\n"


def covers(binary: str, data: Path, family: str) -> list[bool]:
    """Whether each interval covers its truth. A missing interval is a miss."""
    command = [binary, "fit", str(data), FORMULA, "--family", family, "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    coefficients = json.loads(done.stdout)["coefficients"]
    ends = {name: (own["conf_low"], own["conf_high"]) for name, own in coefficients.items()}
    return [
        None not in ends[name] and ends[name][0] < truth < ends[name][1]
        for name, truth in TRUTH.items()
    ]


def main() -> int:
    """Prints a table of the rates, and fails if any is outside 93 to 97%."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the built program")
    parser.add_argument("--data-sets", type=int, default=2000, help="for each row of the table")
    parser.add_argument("--group-size", type=int, default=20)
    parser.add_argument("--groups", type=int, nargs="+", default=[10, 50])
    args = parser.parse_args()

    every: list[float] = []
    print("| Outcome | Groups | Level 1 | Level 2 |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        for family in ("gaussian", "binomial", "poisson"):
            for n_groups in args.groups:
                rng, covered = random.Random(f"{family} {n_groups}"), []
                for _ in range(args.data_sets):
                    data.write_text(simulate(family, n_groups, args.group_size, rng), "utf-8")
                    covered.append(covers(args.binary, data, family))
                rates = [100 * sum(column) / len(column) for column in zip(*covered, strict=True)]
                print(f"| {family} | {n_groups} | {rates[0]:.1f}% | {rates[1]:.1f}% |", flush=True)
                every += rates
    return 0 if all(LEAST <= rate <= MOST for rate in every) else 1


if __name__ == "__main__":
    sys.exit(main())
