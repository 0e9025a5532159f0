"""One player's run on one problem: counts evaluations and times the gaps between them."""

import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from problems import Array, Box, Pool, Problem

History = tuple[Array, Array] | None
"""Points and their values that are known beforehand."""

Player = Callable[["Run", int, History], None]
"""Given a seed, minimises the run until it raises `Spent`."""


class Spent(Exception):
    """The budget is used up."""


class Run:
    """Evaluates a problem's points for a player, until the budget is spent."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.dim, self.budget = problem, problem.dim, problem.budget
        self.results: list[Array] = []
        self.gaps: list[float] = []
        self.recommended: list[tuple[int, float]] = []
        self.error: str | None = None
        self._rng = np.random.default_rng([seed, 1])
        self.restart_clock()

    def restart_clock(self) -> None:
        self._since = time.perf_counter()

    def measure(self, x: Any) -> Array:
        """The objectives, then the constraints."""
        if len(self.results) == self.budget:
            raise Spent
        self.gaps.append(time.perf_counter() - self._since)
        self.results.append(self.problem.measure(x))
        if len(self.results) == self.budget and not self.problem.noise:
            raise Spent
        self.restart_clock()
        return self.results[-1] + self.problem.noise * self._rng.normal()

    def __call__(self, x: Any) -> float:
        """For players that know only one objective, over the unit cube or the rows of a pool."""
        if not isinstance(self.problem, Box | Pool):
            raise TypeError("this player takes no constraints, fronts or named parameters")
        return float(self.measure(x)[0])

    def recommend(self, x: Any) -> None:
        """Records the true value of what the player would pick if it stopped now."""
        self.recommended.append((len(self.results), self.problem.measure(x)[0]))
        if len(self.results) == self.budget:
            raise Spent

    def regret(self) -> Array:
        """After each evaluation. Under noise it is that of the recommended point."""
        results = np.array(self.results)
        if not self.problem.noise:
            curve = self.problem.regret(results)
        else:
            curve = np.full(len(results), self.recommended[0][1])
            for count, value in self.recommended:
                curve[count - 1 :] = value
            curve -= self.problem.optimum
        return np.pad(curve, (0, self.budget - len(curve)), "edge")

    def play(self, player: Player, seed: int, history: History = None) -> Self:
        try:
            player(self, seed, history)
        except KeyboardInterrupt:
            raise
        except Spent:
            pass
        except BaseException as error:  # native peers wrap Spent in errors of their own
            if len(self.results) < self.budget:
                self.error = f"{type(error).__name__}: {error}"[:200]
        return self
