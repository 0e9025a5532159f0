"""The problems. Box problems are minimised over the unit cube; pool problems over table rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.linalg import expm

Array = NDArray[Any]


@dataclass
class Box:
    function: Callable[[Array], Any]
    bounds: Sequence[tuple[float, float]]
    optimum: float
    budget: int
    noise: float = 0.0
    initial = 0

    @property
    def dim(self) -> int:
        return len(self.bounds)

    @property
    def round_ends(self) -> Array:
        """The counts at which results are in: under noise, 2d + 2, then in batches of 4."""
        first, batch = (2 * self.dim + 2, 4) if self.noise else (1, 1)
        return np.arange(first, self.budget + 1, batch)

    def __call__(self, unit: Any) -> float:
        low, high = np.array(self.bounds, float).T
        return float(self.function(low + np.clip(unit, 0, 1) * (high - low)))

    @cached_property
    def floor(self) -> float:
        """Regret below this counts as solved: 1e-5 of what 100 random points leave."""
        values = [self(x) for x in np.random.default_rng(0).random((300, self.dim))]
        return float(1e-5 * (np.quantile(values, 0.01) - self.optimum))


@dataclass
class Pool:
    """A table whose last column is the outcome. `sign` is -1 where more is better."""

    path: Path
    sign: int
    initial: int
    batch: int
    rounds: int
    noise = 0.0

    @cached_property
    def table(self) -> Any:
        table = pd.read_csv(self.path).dropna()
        return table.groupby(list(table.columns[:-1]), as_index=False).mean()

    @cached_property
    def features(self) -> Any:
        return self.table.iloc[:, :-1]

    @cached_property
    def outcomes(self) -> Any:
        return self.sign * self.table.iloc[:, -1].to_numpy(float)

    @cached_property
    def encoded(self) -> Any:
        """One-hot text columns, numbers scaled to [0, 1]: what the peers are given."""
        x = pd.get_dummies(self.features).to_numpy(float)
        return (x - x.min(0)) / np.ptp(x, axis=0)

    @property
    def dim(self) -> int:
        return int(self.features.shape[1])

    @property
    def budget(self) -> int:
        return self.initial + self.batch * self.rounds

    @property
    def round_ends(self) -> Array:
        return self.initial + self.batch * np.arange(1, self.rounds + 1)

    @property
    def optimum(self) -> float:
        return float(self.outcomes.min())

    @property
    def floor(self) -> float:
        return float(0.02 * (np.median(self.outcomes) - self.optimum))

    def start(self, seed: int) -> Array:
        return np.random.default_rng(seed).choice(len(self.table), self.initial, replace=False)

    def __call__(self, row: Any) -> float:
        return float(self.outcomes[row])


def bbob(function: int, dim: int, instance: int, budget: int) -> Box:
    import cocoex

    problem = cocoex.BareProblem("bbob", function, dim, instance)
    return Box(problem, [(-5, 5)] * dim, problem.best_value(), budget)


def branin(x: Array) -> Any:
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10


def hartmann6(x: Array) -> Any:
    a = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    p = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return -np.dot([1, 1.2, 3, 3.2], np.exp(-(a * (x - 1e-4 * np.array(p)) ** 2).sum(1)))


def ackley(x: Array) -> Any:
    ripple = np.exp(np.cos(2 * np.pi * x).mean())
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - ripple


def rosenbrock(x: Array) -> Any:
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def levy(x: Array) -> Any:
    w = 1 + (x - 1) / 4
    middle = ((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)).sum()
    return (
        np.sin(np.pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    )


def pinene(measured: Array, log_rates: Array) -> Any:
    """Squared error of the five-reaction isomerisation model against its measurements."""
    k1, k2, k3, k4, k5 = 10.0**log_rates
    rates = np.array(
        [
            [-k1 - k2, 0, 0, 0, 0],
            [k1, 0, 0, 0, 0],
            [k2, 0, -k3 - k4, 0, k5],
            [0, 0, k3, 0, 0],
            [0, 0, k4, 0, -k5],
        ]
    )
    model = 100 * expm(measured[:, 0, None, None] * rates)[:, :, 0]
    return ((model - measured[:, 1:]) ** 2).sum()


def boehm(measured: Array, log_parameters: Array) -> Any:
    """Negative log-likelihood of the STAT5 dimerisation model against its 48 measurements."""
    decay, out_ab, out_homo, in_ab, in_homo, phos, *sd = 10.0**log_parameters
    r, s = 1.4 / 0.45, 0.107

    def slope(y: Array, t: float) -> list[float]:
        a, b, aa, ab, bb, naa, nab, nbb = y
        e = phos * 1.25e-7 * np.exp(-decay * t)
        return [
            -2 * e * a * a - e * a * b + (2 * out_homo * naa + out_ab * nab) / r,
            -2 * e * b * b - e * a * b + (2 * out_homo * nbb + out_ab * nab) / r,
            e * a * a - in_homo * aa,
            e * a * b - in_ab * ab,
            e * b * b - in_homo * bb,
            r * in_homo * aa - out_homo * naa,
            r * in_ab * ab - out_ab * nab,
            r * in_homo * bb - out_homo * nbb,
        ]

    start = [207.6 * 0.693, 207.6 * 0.307] + [0] * 6
    a, b, aa, ab, bb = odeint(slope, start, measured[:, 0], rtol=1e-7, atol=1e-9, mxstep=5000).T[:5]
    all_a, all_b = ab + s * a + 2 * s * aa, ab + (1 - s) * b + 2 * (1 - s) * bb
    model = (
        100
        * np.c_[(ab + 2 * s * aa) / all_a, (ab + 2 * (1 - s) * bb) / all_b, all_a / (all_a + all_b)]
    )
    return (
        0.5 * np.log(2 * np.pi * np.square(sd)) + 0.5 * ((measured[:, 1:] - model) / sd) ** 2
    ).sum()


BRANIN_MIN, HARTMANN_MIN = 0.39788735772973816, -3.3223680114155147


@cache
def suites(data: Path | None) -> dict[str, dict[str, Box | Pool | None]]:
    """The problems of each suite. One whose measurements are not in `data` is None."""

    def fit(misfit: Callable[[Array, Array], Any], file: str, *settings: Any) -> Box | None:
        if not data or not (data / file).exists():
            return None
        return Box(partial(misfit, np.loadtxt(data / file, delimiter=",", skiprows=1)), *settings)

    def pool(file: str, *settings: int) -> Pool | None:
        return Pool(data / file, *settings) if data and (data / file).exists() else None

    # Boxes are shifted so that starting at the centre gives nothing away.
    return {
        "box": {
            "branin": Box(branin, [(-5, 10), (0, 15)], BRANIN_MIN, 40),
            "rosenbrock4": Box(rosenbrock, [(-3, 1.5), (-0.5, 4)] * 2, 0, 100),
            "ackley5": Box(ackley, [(-10, 20), (-22, 8), (-6, 24), (-19, 11), (-9, 21)], 0, 100),
            "hartmann6": Box(hartmann6, [(0, 1)] * 6, HARTMANN_MIN, 100),
            "pinene5": fit(pinene, "ode_alpha_pinene.csv", [(-7, -2)] * 5, 19.872, 100),
            "bbob10-d5": bbob(10, 5, 1, 100),
            "bbob15-d5": bbob(15, 5, 1, 100),
            "bbob21-d5": bbob(21, 5, 1, 100),
            "bbob14-d8": bbob(14, 8, 1, 120),
            "levy10": Box(levy, [(-4, 12), (-11, 5)] * 5, 0, 120),
        },
        "noisy": {
            "branin": Box(branin, [(-15, 15)] * 2, BRANIN_MIN, 6 + 60, 0.5),
            "rosenbrock3": Box(rosenbrock, [(-2.6, 1.4), (-0.5, 3.5), (-2.4, 1.6)], 0, 8 + 60, 0.5),
            "ackley5": Box(ackley, [(-1.3, 2.7), (-2.6, 1.4)] * 2 + [(-1.2, 2.8)], 0, 12 + 60, 0.5),
            "hartmann6": Box(hartmann6, [(0, 1)] * 6, HARTMANN_MIN, 14 + 60, 0.5),
        },
        "long": {
            "boehm9": fit(boehm, "ode_boehm.csv", [(-5, 5)] * 9, 138.222, 500),
            "bbob8-d10": bbob(8, 10, 1, 500),
            "bbob3-d12": bbob(3, 12, 1, 500),
        },
        # No default was chosen on these: other instances and sizes of every second BBOB function.
        "unseen": {
            f"bbob{function}-d{dim}": bbob(function, dim, 3, 20 * dim + 10)
            for function, dim in zip(range(2, 25, 2), [5, 2, 3, 4] * 3, strict=True)
        },
        "wide": {
            "levy8-in-100": Box(
                lambda x: levy(x[5::12]),
                [(-4, 12), (-11, 5), (-7, 9), (-2, 14), (-13, 3)] * 20,
                0,
                300,
            )
        },
        "pool": {
            "gb1": pool("gb1.csv", -1, 100, 20, 5),
            "arylation": pool("direct_arylation.csv", -1, 5, 5, 9),
            "barrel": pool("crossed_barrel.csv", -1, 6, 2, 22),
        },
    }
