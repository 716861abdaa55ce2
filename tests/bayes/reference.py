"""Prints the values that arviz.rs expects. It needs ArviZ 0.x, and makes the same draws as that file."""

import math
from collections.abc import Iterator

import arviz
import numpy as np


def noise() -> Iterator[float]:
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield math.log(state / (2147483647 - state))


def chains(memory: float, drift: float, length: int) -> list[list[float]]:
    source, rows = noise(), []
    for chain in range(4):
        value, row = 0.0, []
        for _ in range(length):
            value = memory * value + next(source)
            row.append(value * (1 + drift * chain) + drift * chain)
        rows.append(row)
    return rows


for case in [(0.0, 0.0, 500), (0.9, 0.0, 500), (-0.5, 0.0, 301), (0.5, 0.6, 200), (0.99, 0.0, 20)]:
    draws = np.array(chains(*case))
    found = [arviz.rhat(draws), arviz.ess(draws, method="bulk"), arviz.ess(draws, method="tail"), arviz.mcse(draws)]
    print(case, [float(f"{np.ravel(value)[0]:.10g}") for value in found])

for outcome, spread in [(0.0, 0.1), (2.0, 0.2), (4.0, 0.5)]:
    log_lik = -0.5 * (outcome - spread * np.array(chains(0.0, 0.0, 500))) ** 2
    loo = arviz.loo(arviz.from_dict(log_likelihood={"y": log_lik[:, :, None]}), reff=1.0, pointwise=True)
    print((outcome, spread), f"{loo.elpd_loo:.10g}", f"{loo.pareto_k.item():.10g}")
