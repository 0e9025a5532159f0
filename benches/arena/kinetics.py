"""Misfits of kinetic models to real measurements."""

from typing import Any

import numpy as np
from scipy.integrate import odeint
from scipy.linalg import expm

from problems import Array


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
