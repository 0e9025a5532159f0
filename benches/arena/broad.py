"""The broad set, on which defaults are chosen and then judged.

Every third problem of a kind is kept for judging, so add problems only at the end of a list.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import designs
import functions as f
import tables
import yahpo
from libraries import bbob, pymoo
from problems import Array, Bounds, Box, Front, Limited, Model, Pool, Suite

VOLUMES = Path(__file__).with_name("volumes.json")


def is_for_judging(suite: str, index: int) -> bool:
    return suite in SUITES and index % 3 == 2


def around(best: float, width: float, dim: int) -> Bounds:
    """A box that holds `best` at a random place, so that its centre gives nothing away."""
    lows = best - width * np.random.default_rng(dim).uniform(0.1, 0.9, dim)
    return [(low, low + width) for low in lows]


def box(data: Path | None) -> Suite:
    sizes = [(1, 8), (7, 3), (7, 5), (9, 4), (11, 4), (13, 3)]
    sizes += [(17, 5), (19, 2), (6, 6), (12, 3), (22, 4), (20, 2)]
    return {
        **{f"bbob{n}-d{dim}": bbob(n, dim, 7, min(20 * dim, 100)) for n, dim in sizes},
        "camel": Box(f.camel, [(-2, 3), (-1.2, 2)], f.CAMEL_MIN, 40),
        "hartmann3": Box(f.hartmann3, [(0, 1)] * 3, f.HARTMANN3_MIN, 40),
        "goldstein-price": Box(f.goldstein_price, [(-1.5, 2.5), (-2, 2)], f.GOLDSTEIN_MIN, 50),
        "styblinski5": Box(f.styblinski_tang, [(-5, 4.5)] * 5, f.STYBLINSKI_MIN, 90),
        "griewank7": Box(f.griewank, around(0, 200, 7), 0, 100),
        "ackley3": Box(f.ackley, around(0, 20, 3), 0, 60),
        "steps4": Box(f.steps, around(0, 16, 4), 0, 60),
        "cliff3": Box(f.cliff, around(0, 5, 3), 0, 60),
        "terraces5": Box(f.terraces, around(0, 20, 5), 0, 80),
        "rosenbrock2": Box(f.rosenbrock, around(1, 5, 2), 0, 50),
        "helical-valley": Box(f.helical_valley, around(0.5, 10, 3), 0, 80),
        "beale": Box(f.beale, [(-3, 4.5), (-2, 3)], 0, 50),
    }


def limits(data: Path | None) -> Suite:
    """The g-problems' optima are those of CEC 2006. The others' are published with them."""

    def limited(model: Model, budget: int, optimum: float, worst: float | None = None) -> Limited:
        return Limited(model, budget, optimum, 1e-4 * abs(optimum), worst)

    return {
        "g1": limited(pymoo("g1"), 50, -15, 5),  # random points are infeasible, and below -15
        "g4": limited(pymoo("g4"), 40, -30665.53867),
        "g7": limited(pymoo("g7"), 60, 24.30620907),
        "g6": limited(pymoo("g6"), 40, -6961.813876),
        "g9": limited(pymoo("g9"), 70, 680.6300574),
        "g8": limited(pymoo("g8"), 50, -0.09582504),
        "g10": limited(pymoo("g10"), 60, 7049.248021),
        "g24": limited(pymoo("g24"), 30, -5.50801327),
        "three-bar-truss": limited(designs.three_bar_truss, 40, 263.8958434),
        "cantilever": limited(designs.cantilever, 60, 1.339956),
        "column": limited(designs.column, 30, 26.5313),
        "i-beam": limited(designs.i_beam, 40, 0.0130741),
        "compressor": limited(designs.compressor, 50, 2964895.417),
        "gardner": limited(designs.gardner, 40, np.arcsin(0.95) - 1),
        "gramacy": limited(designs.gramacy, 40, 0.599788),
    }


def front_models() -> dict[str, tuple[Model, int, int]]:
    """Each with its number of objectives and its budget."""

    def off_centre(name: str, dim: int) -> Model:
        # DTLZ's fronts lie where all but the first two inputs are 0.5.
        bounds = [(0.0, 1.0)] * 2 + [(0.3, 1.0), (0.0, 0.65), (0.2, 1.0)][: dim - 2]
        return Model(pymoo(name, n_var=dim, n_obj=3).function, bounds)

    return {
        "zdt1": (pymoo("zdt1", n_var=6), 2, 50),
        "zdt3": (pymoo("zdt3", n_var=4), 2, 50),
        "zdt2": (pymoo("zdt2", n_var=5), 2, 50),
        "dtlz5": (off_centre("dtlz5", 5), 3, 50),
        "wfg4": (pymoo("wfg4", n_var=6, n_obj=2, k=4), 2, 60),
        "dtlz7": (pymoo("dtlz7", n_var=5, n_obj=3), 3, 50),
        "wfg7": (pymoo("wfg7", n_var=8, n_obj=4, k=6), 4, 40),
        "kursawe": (pymoo("kursawe"), 2, 60),
        "wfg6": (pymoo("wfg6", n_var=8, n_obj=4, k=6), 4, 40),
        "bnh": (pymoo("bnh"), 2, 30),
        "osy": (pymoo("osy"), 2, 60),
        "tnk": (pymoo("tnk"), 2, 50),
        "mw2": (pymoo("mw2", n_var=3), 2, 60),
        "c2dtlz2": (off_centre("c2dtlz2", 4), 3, 50),
        "mw7": (pymoo("mw7", n_var=3), 2, 60),
        "two-bar-truss": (pymoo("truss2d"), 2, 50),
        "hatch-cover": (designs.hatch_cover, 2, 30),
        "four-bar-truss": (designs.four_bar_truss, 2, 40),
    }


def fronts(data: Path | None) -> Suite:
    known = json.loads(VOLUMES.read_text())
    return {
        name: Front(model, budget, **known[name])
        for name, (model, _, budget) in front_models().items()
    }


def tuning(data: Path | None) -> Suite:
    groups = [
        ("net", "lcbench", True, 60, "7593 34539 126026 146212 167104 167152 167184 167190 168331"),
        ("tree", "rbv2_rpart", True, 50, "3 22 46"),
        ("boost", "rbv2_xgboost", True, 60, "11 28 50"),
        ("mixed-tree", "rbv2_rpart", False, 50, "182 377 1049"),
        ("mixed-boost", "rbv2_xgboost", False, 60, "312 1475 1497"),
        ("any", "rbv2_super", False, 70, "18 32 42 458 1068 1487"),
    ]
    return {
        f"{label}-{task}": yahpo.tuning(data, scenario, int(task), budget, numeric)
        for label, scenario, numeric, budget, tasks in groups
        for task in tasks.split()
    }


def noisy(data: Path | None) -> Suite:
    def under(share: float, function: Callable[[Array], Any], bounds: Bounds, best: float) -> Box:
        """The noise is a share of the median regret of a random point."""
        noise = share * float(np.median(Model(function, bounds).sample) - best)
        return Box(function, bounds, best, 2 * len(bounds) + 2 + 48, noise)

    def noisy_bbob(share: float, function: int, dim: int) -> Box:
        exact = bbob(function, dim, 8, 0)
        return under(share, exact.model.function, exact.model.bounds, exact.optimum)

    return {
        "camel": under(0.1, f.camel, [(-1.5, 2), (-1, 1.4)], f.CAMEL_MIN),
        "hartmann3": under(0.1, f.hartmann3, [(0, 1)] * 3, f.HARTMANN3_MIN),
        "styblinski3": under(0.1, f.styblinski_tang, [(-5, 4.5)] * 3, f.STYBLINSKI_MIN),
        "levy4": under(0.03, f.levy, around(1, 12, 4), 0),
        "rosenbrock2": under(0.01, f.rosenbrock, around(1, 3, 2), 0),
        "ackley3": under(0.1, f.ackley, around(0, 10, 3), 0),
        "fading8": under(0.1, f.fading, around(0, 2, 8), 0),
        "steps3": under(0.3, f.steps, around(0, 10, 3), 0),
        "bbob1-d5": noisy_bbob(0.3, 1, 5),
        "bbob13-d4": noisy_bbob(0.1, 13, 4),
        "bbob22-d2": noisy_bbob(0.03, 22, 2),
        "bbob14-d6": noisy_bbob(0.03, 14, 6),
    }


HALIDES = [
    "1-bromo-4-(trifluoromethyl)benzene",
    "1-bromo-4-methoxybenzene",
    "1-ethyl-4-iodobenzene",
    "1-chloro-4-ethylbenzene",
    "2-bromopyridine",
    "2-chloropyridine",
    "3-bromopyridine",
    "3-chloropyridine",
]


def pool(data: Path | None) -> Suite:
    def coupling(halide: str) -> Pool | None:
        def part(table: Any) -> Any:
            return table[table.aryl_halide == halide].drop(columns="aryl_halide")

        return tables.pool(data, "aryl_halides.csv", -1, 4, 2, 18, part=part)

    def grid(function: Callable[[Array], Any], bounds: Bounds, levels: int) -> Pool:
        return Pool(tables.shuffled_grid(Model(function, bounds), levels), 1, 6, 2, 27)

    return {
        "photo": tables.pool(data, "olympus_photo_pce10.csv", 1, 6, 2, 27),
        "buffer": tables.pool(data, "board/DataPool.csv", -1, 10, 5, 14),
        "lda": tables.pool(data, "hpo_lda.csv", 1, 3, 1, 27),
        "suzuki": tables.pool(
            data, "olympus_suzuki_i.csv", -1, 4, 1, 26, part=lambda t: t.drop(columns="yield")
        ),
        **{f"halide-{k}": coupling(halide) for k, halide in enumerate(HALIDES, 1)},
        "nk-6x4": Pool(tables.nk_landscape(6, 4, 1), -1, 10, 5, 16),
        "nk-10x2": Pool(tables.nk_landscape(10, 2, 2), -1, 6, 2, 27),
        "nk-5x5": Pool(tables.nk_landscape(5, 5, 1), -1, 8, 4, 18),
        "grid-hartmann3": grid(f.hartmann3, [(0, 1)] * 3, 10),
        "grid-rosenbrock4": grid(f.rosenbrock, around(1, 3, 4), 6),
        "grid-ackley5": grid(f.ackley, around(0, 10, 5), 5),
    }


def wide(data: Path | None) -> Suite:
    def hidden(function: Callable[[Array], Any], bounds: Bounds, best: float, dim: int) -> Box:
        used = np.random.default_rng(dim).choice(dim, len(bounds), replace=False)
        padded = np.tile([0.0, 1.0], (dim, 1))
        padded[used] = bounds
        return Box(lambda x: function(x[used]), padded.tolist(), best, 150)

    return {
        "hartmann6-in-50": hidden(f.hartmann6, [(0, 1)] * 6, f.HARTMANN6_MIN, 50),
        "branin-in-200": hidden(f.branin, [(-5, 10), (0, 15)], f.BRANIN_MIN, 200),
        "rosenbrock5-in-100": hidden(f.rosenbrock, around(1, 4, 5), 0, 100),
        "fading100": Box(f.fading, around(0, 2, 100), 0, 150),
        "levy50": Box(f.levy, around(1, 12, 50), 0, 150),
        "ackley30-in-60": hidden(f.ackley, around(0, 15, 30), 0, 60),
    }


SUITES = {
    f"broad-{kind.__name__}": kind for kind in (box, limits, fronts, tuning, noisy, pool, wide)
}
