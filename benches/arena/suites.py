"""The suites on which bayesopt is compared with other libraries, and the list of all suites."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import broad
import designs
import evidence
import tables
import yahpo
from functions import BRANIN_MIN, HARTMANN6_MIN, ackley, branin, hartmann6, levy, rosenbrock
from kinetics import boehm, pinene
from libraries import bbob, pymoo
from problems import Array, Box, Front, Limited, Model, Suite, find


@cache
def suite(name: str, data: Path | None) -> Suite:
    """Its problems. One whose measurements are not in `data` is None."""
    return SUITES[name](data)


def _fit(
    data: Path | None, misfit: Callable[[Array, Array], Any], file: str, *settings: Any
) -> Box | None:
    if not (path := find(data, file)):
        return None
    return Box(partial(misfit, np.loadtxt(path, delimiter=",", skiprows=1)), *settings)


def box(data: Path | None) -> Suite:
    # Boxes are shifted so that starting at the centre gives nothing away.
    return {
        "branin": Box(branin, [(-5, 10), (0, 15)], BRANIN_MIN, 40),
        "rosenbrock4": Box(rosenbrock, [(-3, 1.5), (-0.5, 4)] * 2, 0, 100),
        "ackley5": Box(ackley, [(-10, 20), (-22, 8), (-6, 24), (-19, 11), (-9, 21)], 0, 100),
        "hartmann6": Box(hartmann6, [(0, 1)] * 6, HARTMANN6_MIN, 100),
        "pinene5": _fit(data, pinene, "ode_alpha_pinene.csv", [(-7, -2)] * 5, 19.872, 100),
        "bbob10-d5": bbob(10, 5, 1, 100),
        "bbob15-d5": bbob(15, 5, 1, 100),
        "bbob21-d5": bbob(21, 5, 1, 100),
        "bbob14-d8": bbob(14, 8, 1, 120),
        "levy10": Box(levy, [(-4, 12), (-11, 5)] * 5, 0, 120),
    }


def noisy(data: Path | None) -> Suite:
    return {
        "branin": Box(branin, [(-15, 15)] * 2, BRANIN_MIN, 6 + 60, 0.5),
        "rosenbrock3": Box(rosenbrock, [(-2.6, 1.4), (-0.5, 3.5), (-2.4, 1.6)], 0, 8 + 60, 0.5),
        "ackley5": Box(ackley, [(-1.3, 2.7), (-2.6, 1.4)] * 2 + [(-1.2, 2.8)], 0, 12 + 60, 0.5),
        "hartmann6": Box(hartmann6, [(0, 1)] * 6, HARTMANN6_MIN, 14 + 60, 0.5),
    }


def long(data: Path | None) -> Suite:
    return {
        "boehm9": _fit(data, boehm, "ode_boehm.csv", [(-5, 5)] * 9, 138.222, 500),
        "bbob8-d10": bbob(8, 10, 1, 500),
        "bbob3-d12": bbob(3, 12, 1, 500),
    }


def unseen(data: Path | None) -> Suite:
    """No default was chosen on these: other instances and sizes of every second BBOB function."""
    return {
        f"bbob{function}-d{dim}": bbob(function, dim, 3, 20 * dim + 10)
        for function, dim in zip(range(2, 25, 2), [5, 2, 3, 4] * 3, strict=True)
    }


def wide(data: Path | None) -> Suite:
    return {
        "levy8-in-100": Box(
            lambda x: levy(x[5::12]),
            [(-4, 12), (-11, 5), (-7, 9), (-2, 14), (-13, 3)] * 20,
            0,
            300,
        )
    }


def pool(data: Path | None) -> Suite:
    return {
        "gb1": tables.pool(data, "gb1.csv", -1, 100, 20, 5),
        "arylation": tables.pool(data, "direct_arylation.csv", -1, 5, 5, 9),
        "barrel": tables.pool(data, "crossed_barrel.csv", -1, 6, 2, 22),
    }


def limits(data: Path | None) -> Suite:
    """BoTorch's problems. Optima are the best of long evolutionary runs."""

    def limited(model: Model, budget: int, optimum: float, worst: float) -> Limited:
        return Limited(model, budget, optimum, 1e-5 * (worst - optimum), worst)

    ball = Model(lambda x: [hartmann6(x), np.linalg.norm(x) - 1], [(0, 1)] * 6)
    return {
        "vessel": limited(designs.vessel, 60, 5799.9411, 240527),
        "spring": limited(designs.spring, 60, 0.01266523, 0.3061),
        "weld": limited(designs.weld, 60, 1.5870775, 19.02),
        "reducer": limited(designs.reducer, 40, 2996.3481, 6117.3),
        "hartmann": limited(ball, 80, -3.322368, 0),
    }


def fronts(data: Path | None) -> Suite:
    """Volumes are the best of long evolutionary runs, and 0.2% for the points between theirs."""
    return {
        "crash": Front(designs.crash, 60, [1698.55, 11.21, 0.29], 37.09),
        "side-impact": Front(designs.side_impact, 50, [45.4872, 4.5114, 13.3394, 10.3942], 484.73),
        "brake": Front(designs.brake, 60, [5.7771, 3.9651], 11.27),
        "weld": Front(pymoo("welded_beam"), 60, [40, 0.015], 0.5180),
        "dtlz2": Front(pymoo("dtlz2", n_var=6, n_obj=2), 60, [1.1, 1.1], 0.4246),
    }


TREES = {
    "tree-14": ("rbv2_rpart", 14),
    "boost-12": ("rbv2_xgboost", 12),
    "boost-1501": ("rbv2_xgboost", 1501),
}


def tuning(data: Path | None) -> Suite:
    tasks = {f"net-{task}": ("lcbench", task) for task in (167168, 189873)} | TREES
    return {
        name: yahpo.tuning(data, scenario, task, numeric=True)
        for name, (scenario, task) in tasks.items()
    }


def mixed(data: Path | None) -> Suite:
    return {name: yahpo.tuning(data, *task) for name, task in TREES.items()}


def learners(data: Path | None) -> Suite:
    tasks = (1063, 14, 188, 41142)
    return {f"any-{task}": yahpo.tuning(data, "rbv2_super", task, 120) for task in tasks}


BUILDS = (box, unseen, wide, noisy, long, pool, limits, fronts, tuning, mixed, learners)
SUITES = {build.__name__: build for build in BUILDS} | evidence.SUITES | broad.SUITES
