"""The space that Optuna's trials have revealed, as the parameters of a study."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from .._json import Json
from ..space import categorical, integer, real

Distributions = Mapping[str, BaseDistribution]
# An integer with more values than this is not taken to choose a branch.
_BRANCHES = 32
# Past this a float cannot tell whole numbers apart, so their range is taken as a real one.
_EXACT = 2**53
# Keeps parameters apart from outcomes, whatever their names.
_PREFIX = "x:"


class Space:
    """Each parameter with its latest distribution, unless `current` has another.

    A categorical parameter is coded by the place of its choice, which may be any object.
    """

    def __init__(self, trials: Sequence[FrozenTrial], current: Distributions) -> None:
        latest: dict[str, BaseDistribution] = {}
        for trial in trials:
            latest.update(trial.distributions)
        latest.update(current)
        self.distributions = {name: each for name, each in latest.items() if not each.single()}
        self._middles = {name: at(each, 0.5) for name, each in self.distributions.items()}
        self._whole = [trial.params for trial in trials if _is_whole(trial)]

    def parameters(self) -> list[Json]:
        """The parameters, as a study file lists them."""
        return [
            {"name": _PREFIX + name, **_domain(each), "when": self._condition(name)}
            for name, each in self.distributions.items()
        ]

    def point(self, params: Mapping[str, Any]) -> Json:
        """A trial's whole point. What it never asked for cannot have mattered."""
        coded = self._middles | self._coded(params)
        return {_PREFIX + name: code for name, code in coded.items()}

    def context(self, params: Mapping[str, Any]) -> Json:
        """The settings that a trial has already, to hold."""
        return {_PREFIX + name: code for name, code in self._coded(params).items()}

    def params(self, point: Json) -> Json:
        """A suggested point, in Optuna's terms."""
        return {
            name: external(each, point[_PREFIX + name])
            for name, each in self.distributions.items()
            if _PREFIX + name in point
        }

    def _coded(self, params: Mapping[str, Any]) -> dict[str, float]:
        coded = {}
        for name, value in params.items():
            try:
                coded[name] = self.distributions[name].to_internal_repr(value)
            except (KeyError, ValueError):
                continue
        return coded

    @cached_property
    def _points(self) -> list[dict[str, float]]:
        return [self._coded(params) for params in self._whole]

    def _condition(self, name: str) -> Json:
        """The parent, if any, whose value has always decided whether `name` was asked for."""
        if all(name in params for params in self._whole):
            return {}
        having = [point for point in self._points if name in point]
        lacking = [point for point in self._points if name not in point]
        if not (having and lacking):
            return {}
        conditions = []
        for parent, distribution in self.distributions.items():
            levels = _levels(distribution)
            if not levels or any(parent not in point for point in having):
                continue
            # The parent is in more trials than its child, so conditions form no cycle.
            off = {point[parent] for point in lacking if parent in point}
            on = [level for level in levels if level not in off]
            if off and on and off.isdisjoint(point[parent] for point in having):
                # A parent that seldom repeats a value fits by chance.
                seen = len(off | {point[parent] for point in having})
                conditions.append((seen, {_PREFIX + parent: on}))
        return min(conditions, key=lambda each: each[0])[1] if conditions else {}


def at(distribution: BaseDistribution, share: float) -> float:
    """The code of the setting that lies this share of the way through a distribution."""
    if isinstance(distribution, CategoricalDistribution):
        return int(share * len(distribution.choices))
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    low, high, step = distribution.low, distribution.high, distribution.step
    if distribution.log:
        code = min(max(low * math.pow(high / low, share), low), high)
        return round(code) if step else code
    if step:
        return min(low + step * int(share * (round((high - low) / step) + 1)), high)
    return low + share * (high - low)


def external(distribution: BaseDistribution, code: float) -> Any:
    """The value that a code stands for."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution.choices[round(code)]
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    low, high = distribution.low, distribution.high
    if isinstance(distribution, IntDistribution):
        code = low + round((code - low) / distribution.step) * distribution.step
    return type(low)(min(max(code, low), high))


def _is_whole(trial: FrozenTrial) -> bool:
    """Whether it ran far enough to ask for all its parameters."""
    return trial.state == TrialState.COMPLETE or bool(trial.intermediate_values)


def _levels(distribution: BaseDistribution) -> range:
    if isinstance(distribution, CategoricalDistribution):
        return range(len(distribution.choices))
    if isinstance(distribution, IntDistribution) and distribution.step == 1:
        if distribution.high - distribution.low < _BRANCHES:
            return range(distribution.low, distribution.high + 1)
    return range(0)


def _domain(distribution: BaseDistribution) -> Json:
    if isinstance(distribution, CategoricalDistribution):
        return categorical(_levels(distribution))
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    low, high, log = distribution.low, distribution.high, distribution.log
    if isinstance(distribution, IntDistribution):
        if max(-low, high) >= _EXACT:
            return real(float(low), float(high), log=log)
        if distribution.step == 1:
            return integer(distribution.low, distribution.high, log=log)
    return real(low, high, log=log, step=distribution.step)
