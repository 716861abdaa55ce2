"""Counts the hard likelihoods whose maximum is missed by more than 0.01.

    python3 benches/hard_fits.py target/release/tierfit

`hard_fits.R` wrote the data sets in `hard_fits.json`, each with the best value that is known.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# The origin and the unit of x, and the unit of z.
UNITS = [(0, 1, 1), (2000, 5, 1000)]


def reached(binary: str, data: dict[str, list[float]], origin: float, x_unit: float, z_unit: float) -> float | None:
    rows = zip(data["y"], data["x"], data["z"], data["g"], strict=True)
    lines = (f"{y},{origin + x_unit * x:.3f},{z_unit * z:.3f},{g}\n" for y, x, z, g in rows)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        file.write_text("y,x,z,g\n" + "".join(lines))
        command = [binary, "fit", str(file), "y ~ x + z + (x + z | g)", "--method", "ml", "--json"]
        done = subprocess.run(command, capture_output=True, check=False)
    return None if done.returncode else json.loads(done.stdout)["log_lik"]


def misses(value: object, best: float) -> bool:
    return not isinstance(value, (int, float)) or abs(value - best) > 0.01


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the built program")
    parser.add_argument("sets", nargs="?", type=Path, default=Path(__file__).with_suffix(".json"))
    args = parser.parse_args()
    sets, missed = json.loads(args.sets.read_text()), 0
    for number, each in enumerate(sets):
        for units in UNITS:
            if misses(reached(args.binary, each["data"], *units), each["best"]):
                print(f"set {number} in units {units}")
                missed += 1
    by_lme4 = sum(misses(value, each["best"]) for each in sets for value in each["lme4"])
    print(f"missed {missed} of {len(UNITS) * len(sets)} fits; lme4 misses {by_lme4}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
