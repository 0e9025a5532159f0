"""An Optuna study, as a bayesopt study."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from .._json import Json
from ..errors import ParameterError
from ..study import Study
from ._space import Distributions, Space

# The attribute of a pruned trial that says where its curve was expected to end.
FORECAST = "bayesopt:forecast"
# A curve is passed on as at most this many points.
_CURVE_POINTS = 100
_ABSENT: Json = {"status": "cancelled", "params": {}}


class Mirror:
    """Keeps a study in step with Optuna's trials.

    Optuna's storage is the only record, so other processes' trials and a reloaded study need no
    special care. Each trial is put in the form that a saved study has.
    """

    def __init__(self, name: str, settings: Json) -> None:
        self.name, self._parts = name, settings
        # By number, what was suggested to a trial that is still running.
        self.suggested: dict[int, Json] = {}
        # By trial id, Optuna's number. What was learnt refers to ids, so they never change.
        self._numbers: list[int | None] = []
        # The study, and the settings and trials that it has.
        self._study: Study | None = None
        self._settings: Json = {}
        self._records: list[Json] = []
        # By number, the records of complete trials, and the space that they are in.
        self._settled: dict[int, tuple[FrozenTrial, Json]] = {}
        self._distributions: Distributions = {}

    def update(self, source: optuna.Study, trials: Sequence[FrozenTrial], space: Space) -> Study:
        """Returns the study, now with just these trials."""
        known = set(self._numbers)
        self._numbers += [trial.number for trial in trials if trial.number not in known]
        if space.distributions != self._distributions:
            self._distributions, self._settled = space.distributions, {}
        goals = {f"y{k}": each.name.lower() for k, each in enumerate(source.directions)}
        middling = _medians(trials)
        by_number: dict[int | None, Json] = {
            trial.number: self._record(trial, space, goals, middling) for trial in trials
        }
        records = [by_number.get(number, _ABSENT) for number in self._numbers]
        outcomes = {name for record in records for name in record.get("values", ())}
        settings = {
            **self._parts,
            "parameters": space.parameters(),
            "objectives": [{"name": name, "goal": goal} for name, goal in goals.items()],
            "constraints": [{"name": name, "max": 0} for name in sorted(outcomes - set(goals))],
        }
        study = self._study or Study(**settings)
        if settings != self._settings or not self._tell(study, records, outcomes):
            listed = [{"id": id, **record} for id, record in enumerate(records)]
            learnt = {**study.state()["optimizer"], "trials": listed, "last_told": None}
            study = Study.from_state({"optimizer": learnt, "study": settings})
        self._study, self._settings, self._records = study, settings, records
        return study

    def ask(self, number: int, held: Json, space: Space) -> Json:
        """Returns settings for a trial that has some already, or none if all have been tried."""
        assert self._study is not None
        # If the ask is interrupted, its trial is unknown here, so the study must be built again.
        settings, self._settings = self._settings, {}
        try:
            asked = self._study.ask(1, context=space.context(held))
        except ParameterError:
            # Optuna lets an enqueued value lie outside its range, where nothing can be held.
            asked = self._study.ask(1)
        for trial in asked:
            params = space.params(trial.params)
            self._numbers.append(number)
            self._records.append({"params": space.point(params), "status": "pending"})
            self.suggested[number] = params | held
        self._settings = settings
        return self.suggested.get(number, {})

    def release(self, number: int) -> None:
        """Forgets a trial's suggestion, which is about to be made anew."""
        self._numbers = [None if each == number else each for each in self._numbers]
        self.suggested.pop(number, None)

    def _tell(self, study: Study, records: list[Json], outcomes: set[str]) -> bool:
        """Tells the results of suggestions, which is quick, if nothing else has changed."""
        if len(records) != len(self._records):
            return False
        for id, (old, new) in enumerate(zip(self._records, records, strict=True)):
            if old != new:
                is_suggested = old["status"] == "pending" and old["params"] == new["params"]
                if not (is_suggested and new["status"] == "complete"):
                    return False
                study.tell(id, new["values"], unmeasured=outcomes - set(new["values"]))
                self._records[id] = new
        return True

    def _record(
        self, trial: FrozenTrial, space: Space, goals: dict[str, str], middling: list[float]
    ) -> Json:
        known, record = self._settled.get(trial.number, (None, _ABSENT))
        if known is trial:
            return record
        params = self.suggested.get(trial.number, {}) | trial.params
        if not params:
            return _ABSENT
        record = {"params": space.point(params), **_result(trial, goals, middling)}
        if (curves := self._parts.get("early_stopping")) and trial.state != TrialState.PRUNED:
            record["progress"] = _curve(trial, curves["steps"])
        if trial.state.is_finished():
            self.suggested.pop(trial.number, None)
        if trial.state == TrialState.COMPLETE:
            self._settled[trial.number] = trial, record
        return record


def _medians(trials: Sequence[FrozenTrial]) -> list[float]:
    complete = (trial.values for trial in trials if trial.state == TrialState.COMPLETE)
    return [statistics.median(column) for column in zip(*complete, strict=True)]


def _curve(trial: FrozenTrial, steps: int) -> list[Json]:
    """Optuna's steps may start from 0, so each is one more here."""
    points: dict[int, Json] = {}
    for step, value in sorted(trial.intermediate_values.items()):
        if math.isfinite(value):
            stretch = step // math.ceil(steps / _CURVE_POINTS)
            points.setdefault(stretch, {"step": step + 1, "values": {"y0": value}})
    return list(points.values())


def _result(trial: FrozenTrial, goals: dict[str, str], middling: list[float]) -> Json:
    if not trial.state.is_finished():
        return {"status": "pending"}
    values: Any = trial.values
    if trial.state == TrialState.PRUNED and FORECAST in trial.system_attrs:
        values = [trial.system_attrs[FORECAST]]
    elif trial.state == TrialState.PRUNED and values and middling:
        # An early reading may flatter a trial, which was pruned for being worse than most.
        worse = (max if goal == "minimize" else min for goal in goals.values())
        values = [pick(a, b) for pick, a, b in zip(worse, values, middling, strict=True)]
    limits = {f"c:{key}": value for key, value in trial.constraints.items()}
    if not values or not all(map(math.isfinite, values)) or math.inf in limits.values():
        return {"status": "failed"}
    limits = {name: value for name, value in limits.items() if math.isfinite(value)}
    return {"status": "complete", "values": dict(zip(goals, values, strict=True)) | limits}
