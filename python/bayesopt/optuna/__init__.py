"""bayesopt inside Optuna: `optuna.create_study(sampler=bayesopt.optuna.Sampler(seed=0))`."""

from .pruner import Pruner
from .sampler import Sampler

__all__ = ["Pruner", "Sampler"]
