"""What the benchmarks of speed share: the cost of a process, large data sets, and the glmm peer."""

import math
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "analyses" / "data"
SCRATCH = HERE.parent / "target" / "benches"
UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
THREAD_LIMITS = ["RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]


class Cost(NamedTuple):
    cpu: float
    clock: float
    megabytes: float
    printed: str


def run(command: list[str], threads: int = 1, most_seconds: int | None = None) -> Cost:
    """Raises ChildProcessError if the command fails, or is stopped after `most_seconds` of CPU time."""
    if most_seconds:
        command = ["sh", "-c", f'ulimit -t {most_seconds} && exec "$@"', "sh", *command]
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads))
    with tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        clock = time.perf_counter() - start
        if status:
            raise ChildProcessError("stopped" if os.WIFSIGNALED(status) else " ".join(command))
        out.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, clock, usage.ru_maxrss / UNITS_A_MEGABYTE, out.read())


def random_slopes(n_rows: int, draw: random.Random) -> Iterator[str]:
    """Fifty rows a group, with a normal and a binary outcome."""
    lines = [(draw.gauss(0, 1), draw.gauss(1, 0.5)) for _ in range(n_rows // 50)]
    yield "y,b,x,g\n"
    for _ in range(n_rows):
        g, x = draw.randrange(len(lines)), round(draw.gauss(0, 1), 4)
        eta = lines[g][0] + lines[g][1] * x
        yield f"{eta + draw.gauss(0, 1):.4f},{int(draw.random() < 1 / (1 + math.exp(-eta)))},{x},{g}\n"


def teachers(draw: random.Random) -> Iterator[str]:
    """100,000 pupils meet 21,000 teachers over three years, within 1,000 schools: crossed, but sparse."""
    effects = [draw.gauss(0, 0.5) for _ in range(21_000)]
    yield "y,year,pupil,teacher\n"
    for pupil in range(100_000):
        ability = draw.gauss(0, 1)
        for year in range(3):
            teacher = pupil % 1000 * 21 + year * 7 + draw.randrange(7)
            yield f"{ability + effects[teacher] + year + draw.gauss(0, 1):.4f},{year},{pupil},{teacher}\n"


SIMULATED = {
    "hundred_thousand": partial(random_slopes, 100_000),
    "million": partial(random_slopes, 1_000_000),
    "teachers": partial(teachers),
}


def data_file(name: str) -> Path:
    """One of the project's data sets, or a simulated one, which is written on first use."""
    if name not in SIMULATED:
        return DATA / f"{name}.csv"
    file = SCRATCH / f"{name}.csv"
    if not file.exists():
        SCRATCH.mkdir(parents=True, exist_ok=True)
        with file.with_suffix(".part").open("w") as out:
            out.writelines(SIMULATED[name](random.Random(1)))
        file.with_suffix(".part").rename(file)
    return file


def glmm() -> str:
    """The program in glmm/, which is built on first use."""
    program = SCRATCH / "glmm" / "target" / "release" / "glmm-peer"
    if not program.exists():
        copy = shutil.copytree(HERE / "glmm", SCRATCH / "glmm", dirs_exist_ok=True)
        subprocess.run(["cargo", "build", "--release", "--target-dir", "target"], cwd=copy, check=True)
    return str(program)
