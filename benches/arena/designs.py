"""Design problems from the literature. Each gives its objectives, then its constraints."""

from collections.abc import Callable
from typing import Any

import numpy as np

from problems import Array, Model


def over(*bounds: tuple[float, float]) -> Callable[[Callable[[Array], Any]], Model]:
    return lambda function: Model(function, bounds)


# As BoTorch states them, so that figures can be set beside others' on its test problems.


@over((0, 10), (0, 10), (10, 50), (150, 200))
def vessel(x: Array) -> Any:
    shell, head, r, length = x
    s, h = np.round(x[:2] * 16) / 16  # only the cost sees plates in sixteenths of an inch
    cost = 0.6224 * s * r * length + 1.7781 * h * r**2 + (3.1661 * length + 19.84 * r) * s**2
    volume = np.pi * r**2 * (length + 4 / 3 * r)
    return cost, 0.0193 * r - shell, 0.00954 * r - head, 1296000 - volume, length - 240


@over((0.01, 1), (0.01, 1), (0.01, 20))
def spring(x: Array) -> Any:
    wire, coil, turns = x
    limits = [
        1 - coil**3 * turns / (71785 * wire**4),
        (4 * coil**2 - wire * coil) / (12566 * wire**3 * (coil - wire)) + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (turns * coil**2),
        (wire + coil) / 1.5 - 1,
    ]
    return wire**2 * coil * (turns + 2), *np.minimum(limits, 100)


@over((0.125, 10), (0.1, 10), (0.1, 10), (0.1, 10))
def weld(x: Array) -> Any:
    h, length, t, b = x
    load, span, young, rigidity = 6000, 14, 30e6, 12e6
    radius = np.hypot(length, h + t) / 2
    inertia = 2 * np.sqrt(2) * h * length * (length**2 / 12 + (h + t) ** 2 / 4)
    direct, torsion = (
        load / (np.sqrt(2) * h * length),
        load * (span + length / 2) * radius / inertia,
    )
    buckling = (
        4.013 * young * t * b**3 * 6 / span**2 * (1 - t * np.sqrt(young / rigidity) / 4 / span)
    )
    bar = 0.04811 * t * b * (span + length)
    return (
        1.10471 * h**2 * length + bar,
        np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2) - 13600,
        6 * load * span / (b * t**2) - 30000,
        h - b,
        0.10471 * h**2 + bar - 5,
        4 * load * span**3 / (young * t**3 * b) - 0.25,
        load - buckling,
    )


@over((2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.8, 8.3), (2.9, 3.9), (5, 5.5))
def reducer(x: Array) -> Any:
    (width, module, teeth), lengths, shafts = x[:3], x[3:5], x[5:]
    pitch = module * teeth
    gears = 0.7854 * width * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
    return (
        gears + (shafts**2 * (7.4777 * shafts + 0.7854 * lengths - 1.508 * width)).sum(),
        27 / (width * module * pitch) - 1,
        397.5 / (width * pitch**2) - 1,
        *1.93 * lengths**3 / (pitch * shafts**4) - 1,
        *np.sqrt((745 * lengths / pitch) ** 2 + [16.9e6, 157.5e6]) / (0.1 * shafts**3)
        - [1100, 850],
        pitch - 40,
        5 - width / module,
        width / module - 12,
        *(shafts * [1.5, 1.1] + 1.9) / lengths - 1,
    )


@over(*[(1, 3)] * 5)
def crash(x: Array) -> Any:
    a, b, c, d, e = x
    mass = 1640.2823 + x @ [2.3573285, 2.3220035, 4.5688768, 7.7213633, 4.4559504]
    jolt = 6.5856 + x[:4] @ [1.15, -1.0427, 0.9738, 0.8364] + 0.3628 * b * d
    jolt += a * (0.0861 * e - 0.3695 * d - 0.1106 * a) - 0.3437 * c**2 + 0.1764 * d**2
    intrusion = -0.0551 + x[:3] @ [0.0181, 0.1024, 0.0421] + 0.0109 * d**2
    intrusion += b * (x[:4] @ [-0.0073, -0.0241, 0.024, -0.0118]) - c * (0.0204 * d + 0.008 * e)
    return mass, jolt, intrusion


@over((0.5, 1.5), (0.45, 1.35), (0.5, 1.5), (0.5, 1.5), (0.875, 2.625), (0.4, 1.2), (0.4, 1.2))
def side_impact(x: Array) -> Any:
    a, b, c, d, e, f, g = x
    force = 4.72 - 0.5 * d - 0.19 * b * c
    pillar, door = 10.58 - 0.674 * a * b - 0.67275 * b, 16.45 - 0.489 * c * g - 0.843 * e * f
    slack = [
        -0.16 + 0.3717 * b * d + 0.0092928 * c,
        0.059 + a * (0.0159 * b + 0.06486) + 0.019 * b * g - 0.0144 * c * e - 0.0154464 * f,
        0.106
        + 0.0587118 * a
        - 0.030408 * c
        + e * (0.00364 * f - 0.00817)
        + b * (0.018 * (b + g) - 0.03099 * f),
        -0.42 + 0.61 * b + 0.031296 * c + 0.031872 * g - 0.227 * b**2,
        3.02 - 3.818 * c + 4.2 * a * b - 1.27296 * f + 2.68065 * g,
        -3.31728 - 2.95 * c + 5.057 * a * b + 3.795 * b + 3.4431 * g,
        -14.36 + 9.9 * b + 4.4505 * a,
        4 - force,
        9.9 - pillar,
        15.7 - door,
    ]
    mass = 1.98 + x @ [4.9, 6.67, 6.98, 4.01, 1.78, 1e-5, 2.73]
    return mass, force, (pillar + door) / 2, -np.minimum(slack, 0).sum()


@over((55, 80), (75, 110), (1000, 3000), (11, 20))
def brake(x: Array) -> Any:
    inner, outer, force, surfaces = x
    squares, cubes = outer**2 - inner**2, outer**3 - inner**3
    return (
        4.9e-5 * squares * (surfaces - 1),
        9.82e6 * squares / (force * surfaces * cubes),
        20 - (outer - inner),
        force / (3.14 * squares) - 0.4,
        2.22e-3 * force * cubes / squares**2 - 1,
        900 - 2.66e-2 * force * surfaces * cubes / squares,
    )


# For the broad set.


@over((0.001, 1), (0.001, 1))
def three_bar_truss(x: Array) -> Any:
    a, b = x
    root = np.sqrt(2)
    stresses = np.array([root * a + b, b, root * a]) / (root * a**2 + 2 * a * b)
    return 100 * (2 * root * a + b), *2 * stresses - 2


@over(*[(1, 20)] * 5)
def cantilever(x: Array) -> Any:
    return 0.0624 * x.sum(), x**-3.0 @ [61, 37, 19, 7, 1] - 1


@over((2, 14), (0.2, 0.8))
def column(x: Array) -> Any:
    d, t = x
    buckling = np.pi**3 * 0.85e6 * d * t * (d**2 + t**2) / (8 * 250**2)
    return 9.82 * d * t + 2 * d, 2500 / (np.pi * d * t * 500) - 1, 2500 / buckling - 1


@over((10, 80), (10, 50), (0.9, 5), (0.9, 5))
def i_beam(x: Array) -> Any:
    height, width, web, flange = x
    inner = height - 2 * flange
    strong = web * inner**3 + 2 * width * flange * (4 * flange**2 + 3 * height * inner)
    weak = inner * web**3 + 2 * flange * width**3
    stress = 180000 * height / strong + 15000 * width / weak
    return 60000 / strong, 2 * width * flange + web * inner - 300, stress - 16


@over((20, 50), (1, 10), (20, 50), (0.1, 60))
def compressor(x: Array) -> Any:
    a, b, c, d = x
    cost = 8.61e5 * np.sqrt(a / d) * b / c ** (2 / 3) + 3.69e4 * c
    return cost + (7.72e8 * b**0.219 - 765.43e6) / a, (d + 1) / b**2 - 1


@over((0, 1), (0, 1))
def gramacy(x: Array) -> Any:
    a, b = x
    return a + b, 1.5 - a - 2 * b - np.sin(2 * np.pi * (a**2 - 2 * b)) / 2, a**2 + b**2 - 1.5


@over((0, 6), (0, 6))
def gardner(x: Array) -> Any:
    return np.sin(x[0]) + x[1], np.sin(x).prod() + 0.95


@over((1, 3), (2**0.5, 3), (2**0.5, 3), (1, 3))
def four_bar_truss(x: Array) -> Any:
    root = np.sqrt(2)
    return 200 * x @ [2, root, root, 1], 0.02 / x @ [1, root, -root, 1]


@over((0.5, 4), (0.5, 50))
def hatch_cover(x: Array) -> Any:
    """The weight, and the sum of the limits' violations."""
    flange, height = x
    bending, young = 4500 / (flange * height), 7e5
    shares = [
        bending / 700,
        1800 / height / 450,
        56.2e4 / (young * flange * height**2) / 1.5,
        bending / (young * flange**2 / 100),
    ]
    return flange + 120 * height, np.maximum(np.subtract(shares, 1), 0).sum()
