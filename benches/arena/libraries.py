"""Test problems from COCO and pymoo."""

from typing import Any

import numpy as np

from problems import Array, Box, Model


def bbob(function: int, dim: int, instance: int, budget: int) -> Box:
    import cocoex

    problem = cocoex.BareProblem("bbob", function, dim, instance)
    return Box(problem, [(-5, 5)] * dim, problem.best_value(), budget)


def pymoo(name: str, **options: Any) -> Model:
    from pymoo.problems import get_problem

    problem = get_problem(name, **options)

    def outcomes(x: Array) -> Array:
        return np.hstack(problem.evaluate(x, return_values_of=["F", "G"]))

    return Model(outcomes, list(zip(problem.xl, problem.xu, strict=True)))
