"""The sampler."""

import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

from .._json import Json
from ..errors import InvalidError, ParameterError
from ..study import Study
from ._lock import Lock
from ._mirror import Mirror
from ._space import Distributions, Space, at, external


class Sampler(optuna.samplers.BaseSampler):
    """Suggests an Optuna study's parameters. Constraints come from `trial.set_constraint`.

    Args:
        seed: the source of every random choice; a random one by default.
        settings: fields of a study file that choose parts, such as `strategy` or `kernel`.
    """

    def __init__(self, seed: int | None = None, **settings: Any) -> None:
        self._seed = random.SystemRandom().getrandbits(32) if seed is None else seed
        self._settings = {"seed": self._seed, **settings}
        _check(self._settings)
        self._mirror = Mirror("", self._settings)
        self._lock = Lock()
        # By trial, the distributions that its suggestion assumed.
        self._assumed: dict[tuple[str, int], Distributions] = {}

    def infer_relative_search_space(
        self, study: optuna.Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """Claims nothing, so that each parameter comes to `sample_independent` with its range."""
        return {}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> Json:
        """Suggests the parameters of `search_space` together."""
        if not search_space:
            return {}
        with self._lock:
            params = self._suggest(study, trial, search_space)
        return {
            name: params[name] if name in params else self._blind(trial, name, distribution)
            for name, distribution in search_space.items()
        }

    def sample_independent(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """Hands out one joint suggestion, which is made anew if the trial departs from it."""
        with self._lock:
            params = self._mirror.suggested.get(trial.number, {})
            assumed = self._assumed.get((study.study_name, trial.number))
            if (
                assumed is None
                or assumed.get(param_name, param_distribution) != param_distribution
                or any(params.get(name, value) != value for name, value in trial.params.items())
            ):
                params = self._suggest(study, trial, {param_name: param_distribution})
        if param_name in params:
            return params[param_name]
        return self._blind(trial, param_name, param_distribution)

    def after_trial(
        self,
        study: optuna.Study,
        trial: FrozenTrial,
        state: TrialState,
        values: Sequence[float] | None,
    ) -> None:
        """Forgets what was assumed for the trial."""
        self._assumed.pop((study.study_name, trial.number), None)

    def _suggest(self, study: optuna.Study, trial: FrozenTrial, wanted: Distributions) -> Json:
        if self._mirror.name != study.study_name:
            self._mirror = Mirror(study.study_name, self._settings)
        mirror = self._mirror
        mirror.release(trial.number)
        # Earlier trials count even before they have settings, so that processes differ in ids.
        others = [
            each
            for each in study.get_trials(deepcopy=False)
            if each.number < trial.number
            or (each.number > trial.number and (each.params or each.number in mirror.suggested))
        ]
        # The model has nothing to say of a parameter that no trial has had.
        if not any(name in each.params for each in others for name in wanted):
            return {}
        space = Space(others, {**trial.distributions, **wanted})
        self._assumed[study.study_name, trial.number] = space.distributions
        if not space.distributions:
            return {}
        held = trial.system_attrs.get("fixed_params", {}) | trial.params
        mirror.update(study, others, space)
        return mirror.ask(trial.number, held, space)

    def _blind(self, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> Any:
        """A value that owes nothing to a model: the centre at first, as in any study."""
        is_centre = trial.number == 0 and not isinstance(distribution, CategoricalDistribution)
        share = 0.5 if is_centre else random.Random(f"{self._seed} {trial.number} {name}").random()
        return external(distribution, at(distribution, share))


def _check(settings: Json) -> None:
    """Refuses settings that cannot be read now, rather than after the first evaluation."""
    if "constraints_func" in settings:
        raise InvalidError("in place of `constraints_func`, call `trial.set_constraint`")
    # An empty range ends the build before the parts meet a problem that is not yet known.
    with suppress(ParameterError):
        Study({"x": (1, 0)}, **settings)
