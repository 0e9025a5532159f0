"""The types of problem. Objectives are minimised, and a constraint holds at zero or below."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]
Bounds = Sequence[tuple[float, float]]


def find(data: Path | None, name: str) -> Path | None:
    return data / name if data and (data / name).exists() else None


def applies(parameter: Json, params: Json) -> bool:
    """Whether the parameter's condition, if it has one, holds for `params`."""
    return all(params.get(name) in levels for name, levels in parameter.get("when", {}).items())


@dataclass
class Model:
    """A function of real inputs that gives the objectives, then the constraints."""

    function: Callable[[Array], Any]
    bounds: Bounds

    def __call__(self, unit: Any) -> Array:
        low, high = np.array(self.bounds, float).T
        with np.errstate(all="ignore"):  # some designs divide by zero at a bound
            outcomes = self.function(low + np.clip(unit, 0, 1) * (high - low))
        return np.array(outcomes, float, ndmin=1)

    @cached_property
    def sample(self) -> Array:
        """The outcomes at 300 random points."""
        return np.array([self(x) for x in np.random.default_rng(0).random((300, len(self.bounds)))])


class Problem(ABC):
    """What players and scores know of a problem. By default its points lie in the unit cube."""

    dim: int
    budget: int
    optimum: float
    floor: float  # regret below this counts as solved
    objectives, constraints, noise = 1, 0, 0.0
    initial = 0  # results that every player is given
    first_batch = batch = 1
    is_rate = False  # an error rate, which is averaged as it is

    @abstractmethod
    def measure(self, x: Any) -> Array:
        """The objectives, then the constraints, without noise."""

    @cached_property
    def parameters(self) -> list[Json]:
        return [{"name": f"x{j}", "type": "real", "low": 0, "high": 1} for j in range(self.dim)]

    def point(self, params: Json) -> Any:
        return [params[p["name"]] for p in self.parameters]

    def params(self, point: Array) -> Json:
        return {p["name"]: float(x) for p, x in zip(self.parameters, point, strict=True)}

    @property
    def round_ends(self) -> Array:
        """The counts at which results are in."""
        return np.arange(self.initial + self.first_batch, self.budget + 1, self.batch)

    def is_feasible(self, results: Array) -> Array:
        objectives, constraints = np.hsplit(results, [self.objectives])
        return np.asarray(np.isfinite(objectives).all(1) & (constraints <= 0).all(1))

    def regret(self, results: Array) -> Array:
        """After each result."""
        values = np.where(self.is_feasible(results), results[:, 0], np.inf)
        return np.minimum.accumulate(values) - self.optimum


Suite = dict[str, Problem | None]


class Continuous(Problem):
    def __init__(self, model: Model, budget: int, optimum: float, objectives: int = 1) -> None:
        self.model, self.budget, self.optimum = model, budget, optimum
        self.dim, self.objectives = len(model.bounds), objectives
        self.constraints = len(model(np.full(self.dim, 0.5))) - objectives

    def measure(self, x: Any) -> Array:
        return self.model(x)


class Box(Continuous):
    """One objective. Under noise it is played as 2d + 2 points, then in batches of 4."""

    def __init__(
        self,
        function: Callable[[Array], Any],
        bounds: Bounds,
        optimum: float,
        budget: int,
        noise: float = 0.0,
    ) -> None:
        super().__init__(Model(function, bounds), budget, optimum)
        self.noise = noise
        if noise:
            self.first_batch, self.batch = 2 * self.dim + 2, 4

    @cached_property
    def floor(self) -> float:  # type: ignore[override]
        """1e-5 of the regret that 100 random points leave."""
        return float(1e-5 * (np.quantile(self.model.sample, 0.01) - self.optimum))


class Limited(Continuous):
    """One objective under constraints.

    Having nothing feasible counts as the value `worst`: by default, the highest at random points.
    """

    def __init__(
        self, model: Model, budget: int, optimum: float, floor: float, worst: float | None = None
    ) -> None:
        super().__init__(model, budget, optimum)
        self.floor, self._worst = floor, worst

    def regret(self, results: Array) -> Array:
        worst = self.model.sample[:, 0].max() if self._worst is None else self._worst
        return np.asarray(np.minimum(super().regret(results), worst - self.optimum))


class Front(Continuous):
    """Several objectives, scored by feasible hypervolume. No player is told the reference point."""

    def __init__(self, model: Model, budget: int, reference: list[float], volume: float) -> None:
        super().__init__(model, budget, volume, len(reference))
        self.reference, self.floor = reference, 1e-4 * volume

    def regret(self, results: Array) -> Array:
        from moocore import hypervolume

        y = np.where(
            self.is_feasible(results)[:, None], results[:, : self.objectives], self.reference
        )
        volumes = [hypervolume(y[: n + 1], ref=self.reference) for n in range(len(y))]
        return np.array([self.optimum - volume for volume in volumes])


class Pool(Problem):
    """A table whose points are its rows and whose last column is the outcome.

    `sign` is -1 where more is better. Rows with the same features are averaged.
    """

    def __init__(self, table: Any, sign: int, initial: int, batch: int, rounds: int) -> None:
        table = table.dropna().groupby(list(table.columns[:-1]), as_index=False).mean()
        self.features, self.outcomes = table.iloc[:, :-1], sign * table.iloc[:, -1].to_numpy(float)
        self.initial, self.first_batch, self.batch = initial, batch, batch
        self.dim, self.budget = self.features.shape[1], initial + batch * rounds
        self.optimum = float(self.outcomes.min())
        self.floor = float(0.02 * (np.median(self.outcomes) - self.optimum))

    @cached_property
    def encoded(self) -> Any:
        """One-hot text columns, numbers scaled to [0, 1]: what the peers are given."""
        x = pd.get_dummies(self.features).to_numpy(float)
        return (x - x.min(0)) / np.ptp(x, axis=0)

    def start(self, seed: int) -> Array:
        return np.random.default_rng(seed).choice(len(self.outcomes), self.initial, replace=False)

    def measure(self, x: Any) -> Array:
        return np.array([self.outcomes[x]])
