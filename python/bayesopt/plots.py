"""Plots for notebooks. They need matplotlib, and each returns the axes that it drew on.

`outcome` is the first objective unless another is named.
"""

import math
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes

from ._json import Json
from .errors import InvalidError, ParameterError
from .study import Study

_POINTS = 100


def history(study: Study, outcome: str | None = None, *, axes: Axes | None = None) -> Axes:
    """Each result by trial, with the best marked, or the front if there are several objectives."""
    outcome = _outcome(study, outcome)
    axes = _labelled(axes, "trial", outcome)
    for label, trials in (("results", study.trials), ("best", study.front)):
        trials = [it for it in trials if it.status == "complete" and outcome in it.values]
        axes.scatter([it.id for it in trials], [it.values[outcome] for it in trials], label=label)
    axes.legend()
    return axes


def front(study: Study, *, axes: Axes | None = None) -> Axes:
    """The first two objectives against each other, with the Pareto front marked."""
    names = [each["name"] for each in study.settings["objectives"]][:2]
    if len(names) < 2:
        raise InvalidError("a front needs two objectives: use `history`")
    x, y = names
    axes = _labelled(axes, x, y)
    for label, trials in (("results", study.trials), ("front", study.front)):
        told = [it.values for it in trials if it.status == "complete" and {x, y} <= set(it.values)]
        axes.scatter([it[x] for it in told], [it[y] for it in told], label=label)
    axes.legend()
    return axes


def effect(
    study: Study, parameter: str, outcome: str | None = None, *, axes: Axes | None = None
) -> Axes:
    """The model along one parameter, through the best result, with its 95% interval."""
    outcome, centre = _outcome(study, outcome), (study.front or [study.best])[0].params
    if parameter not in centre:
        raise ParameterError(f"parameter `{parameter}`: the best result has only {list(centre)}")
    about = next(each for each in study.parameters if each["name"] == parameter)
    # A level may switch on parameters that the best result lacks.
    others = {each["name"]: _middle(each) for each in study.parameters} | centre
    grid = _grid(about)
    predicted = study.predict([{**others, parameter: setting} for setting in grid])
    mean, low, high = (predicted[key][outcome] for key in ("mean", "low", "high"))
    axes = _labelled(axes, parameter, outcome)
    if "values" in about:
        levels = [str(level) for level in grid]
        axes.vlines(levels, low, high, alpha=0.3, linewidth=6)
        axes.plot(levels, mean, "o")
    else:
        axes.fill_between(grid, low, high, alpha=0.3)
        axes.plot(grid, mean)
        axes.set_xscale("log" if about.get("log") else "linear")
    return axes


def importances(study: Study, outcome: str | None = None, *, axes: Axes | None = None) -> Axes:
    """Each parameter's share of an outcome's variation."""
    outcome = _outcome(study, outcome)
    shares = dict(sorted(study.importances()[outcome].items(), key=lambda each: each[1]))
    axes = _labelled(axes, f"share of the variation of {outcome}", "")
    axes.barh(list(shares), list(shares.values()))
    return axes


def _outcome(study: Study, name: str | None) -> str:
    settings = study.settings
    names = [str(it["name"]) for it in settings["objectives"] + settings.get("constraints", [])]
    if name is not None and name not in names:
        raise InvalidError(f"there is no outcome `{name}`, only {names}")
    return name or names[0]


def _labelled(axes: Axes | None, x: str, y: str) -> Axes:
    axes = axes or pyplot.subplots()[1]
    axes.set(xlabel=x, ylabel=y)
    return axes


def _grid(parameter: Json) -> list[Any]:
    if "values" in parameter:
        return list(parameter["values"])
    low, high = parameter["low"], parameter["high"]
    shares = [step / _POINTS for step in range(_POINTS + 1)]
    if parameter.get("log"):
        grid = [low * math.pow(high / low, share) for share in shares]
    else:
        grid = [low + (high - low) * share for share in shares]
    return sorted({round(x) for x in grid}) if parameter["type"] == "integer" else grid


def _middle(parameter: Json) -> Any:
    grid = _grid(parameter)
    return grid[len(grid) // 2]
