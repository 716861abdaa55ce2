"""`pymc_peer.py MODEL DATA` prints the CPU seconds that nutpie samples for, and its least bulk effective size.

The models and priors are those that peers.py gives tierfit, with the usual uncentred group effects.
"""

import sys
import time

import arviz
import numpy as np
import nutpie
import pandas as pd
import pymc as pm


def sleepstudy(data: pd.DataFrame) -> None:
    codes, subjects = pd.factorize(data.Subject)
    columns = np.column_stack([np.ones(len(data)), data.Days])
    coefficients = pm.Normal("b", [250, 0], [100, 20])
    root, _, _ = pm.LKJCholeskyCov("root", n=2, eta=2, sd_dist=pm.Exponential.dist(0.05, shape=2))
    effects = pm.Normal("z", shape=(len(subjects), 2)) @ root.T
    mean = columns @ coefficients + (effects[codes] * columns).sum(axis=1)
    pm.Normal("y", mean, pm.HalfCauchy("sigma", 25), observed=data.Reaction)


def contraception(data: pd.DataFrame) -> None:
    codes, districts = pd.factorize(data.district)
    columns = np.column_stack([np.ones(len(data)), data.age, data.urban == "Y"])
    effects = pm.HalfNormal("sd", 2) * pm.Normal("z", shape=len(districts))
    pm.Bernoulli("y", logit_p=columns @ pm.Normal("b", 0, 5, shape=3) + effects[codes], observed=data.use == "Y")


def main() -> None:
    with pm.Model() as model:
        {"sleepstudy": sleepstudy, "contraception": contraception}[sys.argv[1]](pd.read_csv(sys.argv[2]))
    compiled = nutpie.compile_pymc_model(model)
    start = time.process_time()
    trace = nutpie.sample(compiled, tune=1000, draws=1000, chains=4, cores=1, seed=1, progress_bar=False)
    seconds = time.process_time() - start
    sizes = arviz.ess(trace, var_names=[name for name in ("b", "root", "sd", "sigma") if name in trace.posterior])
    print(seconds, min(float(size.min()) for size in sizes.values()))


if __name__ == "__main__":
    main()
