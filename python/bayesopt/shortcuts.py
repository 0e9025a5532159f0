"""Optimising a function in one call."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

from ._json import Json
from .space import Named
from .study import Study


def minimize(
    function: Callable[..., Any],
    parameters: Named | None = None,
    trials: int | None = None,
    **options: Any,
) -> Study:
    """Seeks the least `function(**params)` in `trials` evaluations, and returns the study.

    The options are those of `Study` and `Study.optimize`, and `objectives` may be a list of names.
    Ctrl-C returns the study as it stands, with a warning. An exception carries it as `error.study`.
    """
    return _optimize("minimize", function, parameters, trials, options)


def maximize(
    function: Callable[..., Any],
    parameters: Named | None = None,
    trials: int | None = None,
    **options: Any,
) -> Study:
    """As `minimize`, but seeks the greatest value."""
    return _optimize("maximize", function, parameters, trials, options)


def _optimize(
    goal: str,
    function: Callable[..., Any],
    parameters: Named | None,
    trials: int | None,
    options: Json,
) -> Study:
    known = inspect.signature(Study.optimize).parameters
    running = {name: options.pop(name) for name in known if name in options}
    objectives = options.pop("objectives", ["value"])
    if isinstance(objectives, list | tuple) and all(isinstance(it, str) for it in objectives):
        objectives = dict.fromkeys(objectives, goal)
    study = Study(parameters, objectives, **options)
    try:
        study.optimize(function, trials, **running)
    except KeyboardInterrupt:
        warnings.warn(f"interrupted, so this is {study!r}", stacklevel=3)
    except Exception as error:
        vars(error)["study"] = study
        error.add_note("The results so far are in this exception's `study`.")
        raise
    return study
