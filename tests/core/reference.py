"""Writes reference.json: posteriors from scikit-learn, and normal tails from mpmath.

pip install scikit-learn mpmath && python tests/core/reference.py
"""

import json
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as k

AMPLITUDE, NOISE = 1.7, 0.02
random = np.random.default_rng(0)
X, AT = random.random((12, 3)).round(3), random.random((3, 3)).round(3)
Y = (np.sin(5 * X[:, 0]) + X[:, 1] * X[:, 2]).round(3)


def posterior(kernel: Any, fixed: dict[str, float], reference: Any, view: Any = None) -> Any:
    """`kernel` and `fixed` are as in a study. `view` is what `reference` sees of the points."""
    x, at = (view(X), view(AT)) if view else (X, AT)

    def fit(rows: Any) -> Any:
        model = GaussianProcessRegressor(
            AMPLITUDE * reference, alpha=AMPLITUDE * NOISE, optimizer=None
        )
        return model.fit(x[rows], Y[rows])

    whole = fit(slice(None))
    mean, covariance = whole.predict(at, return_cov=True)
    left_out = fit(slice(1, None)).predict(x[:1], return_std=True)
    return {
        "kernel": kernel,
        "fixed": {**fixed, "amplitude": AMPLITUDE, "noise_share": NOISE},
        "mean": mean.tolist(),
        "covariance": covariance.ravel().tolist(),
        "log_likelihood": whole.log_marginal_likelihood(),
        "first_left_out": [left_out[0][0], left_out[1][0] ** 2 + AMPLITUDE * NOISE],
    }


def tail(z: float) -> Any:
    below, density = mpmath.ncdf(z), mpmath.npdf(z)
    gain = density + z * below
    return {
        "z": z,
        "ln_improvement": [float(mpmath.log(gain)), float(below / gain)],
        "ln_cdf": [float(mpmath.log(below)), float(density / below)],
    }


mpmath.mp.dps = 400
lengths = [0.4, 0.9, 1.3]
per_axis = {f"length.x{axis}": length for axis, length in enumerate(lengths)}
posteriors = [
    posterior("squared_exponential", per_axis, k.RBF(lengths)),
    posterior("matern12", per_axis, k.Matern(lengths, nu=0.5)),
    posterior("matern32", per_axis, k.Matern(lengths, nu=1.5)),
    posterior("matern52", per_axis, k.Matern(lengths, nu=2.5)),
    posterior(
        {"kind": "rational_quadratic", "metric": "shared"},
        {"length": 0.6, "alpha": 1.4},
        k.RationalQuadratic(0.6, 1.4),
    ),
    posterior(
        {"kind": "periodic", "period": 0.7, "on": ["x0"]},
        {"period": 0.7, "smoothness": 1.2},
        k.ExpSineSquared(1.2, 0.7),
        lambda x: x[:, :1],
    ),
    posterior(
        {"kind": "sum", "of": ["linear", {"kind": "product", "of": ["rbf", "matern32"]}]},
        {"offset": 0.09, "weight": 0.5, "length": 0.8, "length'": 0.5},
        k.DotProduct(0.3) + 0.5 * k.RBF(0.8) * k.Matern(0.5, nu=1.5),
        lambda x: x - 0.5,
    ),
]
tails = [tail(z) for z in (30, 5, 1, 0, -1, -4, -7.99, -8.01, -20, -39, -1e3, -1e6)]
numbers = {"x": X.tolist(), "y": Y.tolist(), "at": AT.tolist()}
Path(__file__).with_suffix(".json").write_text(
    json.dumps({**numbers, "posteriors": posteriors, "tails": tails}) + "\n"
)
