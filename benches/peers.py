"""Measures the ratios of docs/performance.md that go beyond single fits.

    python3 benches/peers.py target/release/tierfit [reports subsets bootstrap draws threads growth]

A peer that is not installed is skipped. Run it on a quiet machine.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from timing import DATA, HERE, Cost, data_file, glmm, run

CRIME = "log(y) ~ M + So + Ed + Po1 + LF + Pop + NW + U1 + U2 + GDP + Ineq + Prob"
SLEEP = "Reaction ~ Days + (Days | Subject)"
ROUNDS = 9
USE = {"formula": "use ~ age + urban + (1 | district)", "family": "binomial"}


def measure(command: list[str]) -> Cost:
    """The best of up to five runs, within about three seconds."""
    runs: list[Cost] = []
    while len(runs) < 5 and sum(each.clock for each in runs) < 3:
        runs.append(run(command))
    return min(runs, key=lambda each: each.cpu)


def run_two_copies(command: list[str]) -> Cost:
    """Two processes of one thread share nothing, so they show what the machine's second core is worth."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        other = [folder if before == "--out" else word for before, word in zip(["", *command], command)]
        return max(pool.map(run, [command, other]), key=lambda each: each.clock)


def in_turn(*works: Callable[[], Cost]) -> list[Cost]:
    """The median cost of each piece of work. They take turns, since a machine's speed drifts."""
    rounds = [[work() for work in works] for _ in range(ROUNDS)]
    return [sorted(runs, key=lambda each: each.clock)[ROUNDS // 2] for runs in zip(*rounds)]


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder

    def command(self, data: Path, model: dict[str, object], name: str = "spec", **keys: object) -> list[str]:
        spec = self.folder / f"{name}.yaml"
        spec.write_text(json.dumps({"data": str(data), "models": {"m": model}, **keys}))
        return [self.arguments.binary, "build", str(spec), "--out", str(self.folder), "--no-cache"]

    def build(self, data: Path, model: dict[str, object], **keys: object) -> Cost:
        return measure(self.command(data, model, "spec", **keys))

    def reports(self) -> None:
        for name, formula in [
            ("chem97", "score ~ gcsecnt + (gcsecnt | school) + (1 | lea)"),
            ("insteval", "y ~ service + (1 | s) + (1 | d) + (1 | dept)"),
        ]:
            theirs = measure([glmm(), str(DATA / f"{name}.csv"), formula, "gaussian", "ml"]).cpu
            ours = self.build(DATA / f"{name}.csv", {"formula": formula}).cpu
            print(f"report on {name}: {ours:.2f} s, which is {ours / theirs:.1f} of glmm's fits of {theirs:.2f} s")

    def beside_r(self, work: str, data: Path, whole: Cost, without: Cost) -> None:
        theirs = float(measure([self.arguments.rscript, str(HERE / "peers.R"), work, str(data)]).printed)
        ours = whole.cpu - without.cpu
        print(f"{work}: {ours:.3f} s of a {whole.cpu:.3f} s build, beside {theirs:.1f} s: {theirs / ours:.0f} times")

    def subsets(self) -> None:
        data, search = DATA / "uscrime.csv", {"all": {"subsets_of": "m"}}
        builds = self.build(data, {"formula": CRIME}, selection=search), self.build(data, {"formula": CRIME})
        self.beside_r("subsets", data, *builds)

    def bootstrap(self) -> None:
        data = DATA / "sleepstudy.csv"
        whole = self.build(data, {"formula": SLEEP, "variance_intervals": "bootstrap", "replicates": 500})
        self.beside_r("bootstrap", data, whole, self.build(data, {"formula": SLEEP, "variance_intervals": "wald"}))

    def draws(self) -> None:
        sleep = {"intercept": "normal(250, 100)", "coefficients": "normal(0, 20)", "sd": "exponential(0.05)"}
        use = {"intercept": "normal(0, 5)", "coefficients": "normal(0, 5)", "sd": "half_normal(2)"}
        models: dict[str, dict[str, object]] = {
            "sleepstudy": {"formula": SLEEP, "priors": sleep | {"cor": "lkj(2)", "sigma": "half_cauchy(25)"}},
            "contraception": {**USE, "priors": use},
        }
        for name, model in models.items():
            whole = self.build(DATA / f"{name}.csv", model | {"method": "bayes"})
            size = least_size(json.loads((self.folder / "spec" / "results.json").read_text())["models"]["m"])
            timed = [self.arguments.binary, "build", str(self.folder / "spec.yaml"), "--out", str(self.folder)]
            said = subprocess.run(
                [*timed, "--no-cache", "--timings"],
                capture_output=True,
                text=True,
                check=True,
                env=os.environ | {"RAYON_NUM_THREADS": "1"},
            )
            ours = next(float(line.split()[1]) for line in said.stderr.splitlines() if line.startswith("fits "))
            peer = measure([self.arguments.python, str(HERE / "pymc_peer.py"), name, str(DATA / f"{name}.csv")])
            theirs, their_size = map(float, peer.printed.split())
            print(
                f"{name}: {size:.0f} effective draws in {ours:.2f} s of a {whole.cpu:.2f} s build,",
                f"beside {their_size:.0f} in {theirs:.2f} s: {size / ours / (their_size / theirs):.1f} times",
            )

    def threads(self) -> None:
        people, binary = DATA / "contraception.csv", [self.arguments.binary, "fit"]
        wide = {"formula": "use ~ (age + urban + livch)^2 + I(age^2) + I(age^3) + (1 | district)", "family": "binomial"}
        folds = {"s": {"compare": ["m", "n"], "criterion": "kfold", "repeats": 30}}
        large = [*binary, str(data_file("million")), "b ~ x + (x | g)", "--family", "binomial"]
        search = {"s": {"subsets_of": "m"}}
        crime = {"formula": f"{CRIME} + Po2 + M.F + Time + log(Pop) + log(NW) + log(GDP)"}
        schools = {"formula": "mAch ~ (minrty + sx + ses + meanses + sector)^2 + (ses | school)"}
        commands = {
            "subsets by least squares": self.command(DATA / "uscrime.csv", {**crime}, "crime", selection=search),
            "subsets of a mixed model": self.command(DATA / "hsb82.csv", {**schools}, "schools", selection=search),
            "folds": self.command(people, {}, "folds", models={"m": USE, "n": wide}, selection=folds),
            "chains": [*binary, str(people), USE["formula"], "--family", "binomial", "--method", "bayes"],
            "a large fit by quadrature": large,
            "a large fit by Laplace": [*large, "--method", "laplace"],
        }
        for name, command in commands.items():
            works = partial(run, command, 1), partial(run, command, 2), partial(run_two_copies, command)
            one, two, copies = (cost.clock for cost in in_turn(*works))
            print(
                f"{name}: {one:.2f} s on one thread, {two:.2f} s on two: {one / two:.2f} times,",
                f"where two copies gain {2 * one / copies:.2f} times",
                flush=True,
            )

    def growth(self) -> None:
        builds = (
            self.command(data_file(n), {"formula": "y ~ x + (x | g)"}, n) for n in ("hundred_thousand", "million")
        )
        small, large = in_turn(*(partial(run, command) for command in builds))
        print(
            f"ten times the rows: {small.cpu:.2f} s to {large.cpu:.2f} s, {large.cpu / small.cpu:.1f} times;",
            f"{small.megabytes:.0f} MB to {large.megabytes:.0f} MB, {large.megabytes / small.megabytes:.1f} times",
        )


def least_size(node: object) -> float:
    """The least bulk effective size anywhere in a model's results."""
    if not isinstance(node, dict):
        return math.inf
    return min([node.get("ess_bulk", math.inf), *map(least_size, node.values())])


def main() -> int:
    parts = ["reports", "subsets", "bootstrap", "draws", "threads", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("only", nargs="*", help=", ".join(parts))
    parser.add_argument("--rscript", default="Rscript", help="an R with lme4 or MuMIn")
    parser.add_argument("--python", default=sys.executable, help="a Python with PyMC and nutpie")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        for part in arguments.only or parts:
            try:
                getattr(bench, part)()
            except (ChildProcessError, FileNotFoundError) as failure:
                print(f"{part}: skipped, since this failed: {failure}")
            sys.stdout.flush()
    return 0


if __name__ == "__main__":
    sys.exit(main())
