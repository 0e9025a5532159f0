"""One player's run on one problem: counts evaluations and times the gaps between them."""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from problems import Array, Box, Pool

History = tuple[Array, Array] | None
"""Points and their values that are known beforehand."""

Player = Callable[["Run", int, History], None]
"""Given a seed, minimises the run until it raises `Spent`."""


class Spent(Exception):
    """The budget is used up."""


class Run:
    """Call it with a point of the unit cube, or with a row of the pool."""

    def __init__(self, problem: Box | Pool, seed: int) -> None:
        self.problem, self.dim, self.budget = problem, problem.dim, problem.budget
        self.values: list[float] = []
        self.gaps: list[float] = []
        self.recommended: list[tuple[int, float]] = []
        self.error: str | None = None
        self._rng = np.random.default_rng([seed, 1])
        self.restart_clock()

    def restart_clock(self) -> None:
        self._since = time.perf_counter()

    def __call__(self, x: Any) -> float:
        if len(self.values) == self.budget:
            raise Spent
        self.gaps.append(time.perf_counter() - self._since)
        self.values.append(self.problem(x))
        if len(self.values) == self.budget and not self.problem.noise:
            raise Spent
        self.restart_clock()
        return self.values[-1] + self.problem.noise * self._rng.normal()

    def recommend(self, x: Any) -> None:
        """Records the true value of what the player would pick if it stopped now."""
        self.recommended.append((len(self.values), self.problem(x)))
        if len(self.values) == self.budget:
            raise Spent

    def play(self, player: Player, seed: int, history: History = None) -> Self:
        try:
            player(self, seed, history)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # native peers wrap Spent in errors of their own
            if len(self.values) < self.budget:
                self.error = f"{type(error).__name__}: {error}"[:200]
        return self
