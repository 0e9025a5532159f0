"""Ask/tell Bayesian optimisation of expensive functions.

Call `minimize` or `maximize`, or own the loop with a `Study`. `bayesopt.optuna` has a sampler for
Optuna, and `bayesopt.plots` has plots.
"""

from ._native import VERSION
from .errors import Error
from .shortcuts import maximize, minimize
from .space import categorical, integer, ordinal, real
from .study import Study
from .trial import Recommendation, Trial

__version__ = VERSION
__all__ = [
    "Error",
    "Recommendation",
    "Study",
    "Trial",
    "categorical",
    "integer",
    "maximize",
    "minimize",
    "ordinal",
    "real",
]
