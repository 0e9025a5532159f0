"""Test functions of one objective. The least value of each is 0, unless it is named here."""

from typing import Any

import numpy as np

from problems import Array

BRANIN_MIN, CAMEL_MIN, GOLDSTEIN_MIN = 0.39788735772973816, -1.0316284534898774, 3.0
HARTMANN3_MIN, HARTMANN6_MIN = -3.862779787332663, -3.3223680114155147
STYBLINSKI_MIN = -39.16616570377142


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
    return _wells(x, a, p)


def hartmann3(x: Array) -> Any:
    a = [[3, 10, 30], [0.1, 10, 35]] * 2
    p = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return _wells(x, a, p)


def _wells(x: Array, steepness: Any, centres: Any) -> Any:
    distances = (steepness * (x - 1e-4 * np.array(centres)) ** 2).sum(1)
    return -np.dot([1, 1.2, 3, 3.2], np.exp(-distances))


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


def camel(x: Array) -> Any:
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


def goldstein_price(x: Array) -> Any:
    a, b = x
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2)
    second = 18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2
    return first * (30 + (2 * a - 3 * b) ** 2 * second)


def beale(x: Array) -> Any:
    return (([1.5, 2.25, 2.625] - x[0] * (1 - x[1] ** np.arange(1, 4))) ** 2).sum()


def styblinski_tang(x: Array) -> Any:
    """The mean over inputs, so that one minimum serves every size."""
    return (x**4 - 16 * x**2 + 5 * x).mean() / 2


def griewank(x: Array) -> Any:
    return 1 + (x**2).sum() / 4000 - np.cos(x / np.sqrt(np.arange(1, len(x) + 1))).prod()


def helical_valley(x: Array) -> Any:
    turn = np.arctan2(x[1], x[0]) / (2 * np.pi)
    turn += turn < -0.25  # Fletcher and Powell cut the helix along the negative second axis
    return 100 * ((x[2] - 10 * turn) ** 2 + (np.hypot(x[0], x[1]) - 1) ** 2) + x[2] ** 2


def fading(x: Array) -> Any:
    """A bowl in which the k-th input has the weight 1/k."""
    return (x**2 / np.arange(1, len(x) + 1)).sum()


def steps(x: Array) -> Any:
    """A bowl of rounded inputs."""
    return (np.round(x) ** 2).sum()


def terraces(x: Array) -> Any:
    """A cone of rounded height."""
    return np.floor(np.linalg.norm(x))


def cliff(x: Array) -> Any:
    """A bowl that jumps just beside its lowest point."""
    return (x**2).sum() + 10 * (x.sum() > 0.3)
