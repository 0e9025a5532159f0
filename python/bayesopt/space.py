"""Parameters and outcomes, from Python's shorthands to the fields of a study file.

Further keywords, such as `when`, `per_batch` and `descriptors`, are passed on as they are.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._json import Json
from .errors import InvalidError

# By name, or listed as in a study file.
Named = Mapping[str, Any] | Sequence[Mapping[str, Any]]


def real(
    low: float, high: float, *, log: bool = False, step: float | None = None, **more: Any
) -> Json:
    """A number from `low` to `high`. With `log`, ratios matter rather than differences."""
    return {"type": "real", "low": low, "high": high, "log": log, "step": step, **more}


def integer(low: int, high: int, *, log: bool = False, **more: Any) -> Json:
    """A whole number from `low` to `high`, both included."""
    return {"type": "integer", "low": low, "high": high, "log": log, **more}


def ordinal(values: Iterable[Any], **more: Any) -> Json:
    """One of a list in which neighbours are alike."""
    return {"type": "ordinal", "values": values, **more}


def categorical(values: Iterable[Any], **more: Any) -> Json:
    """One of a list that has no order."""
    return {"type": "categorical", "values": values, **more}


def _parameter(short: Any) -> Json | None:
    match short:
        case range():
            is_dense = short.step == 1
            return integer(short.start, short.stop - 1) if is_dense else ordinal(short)
        case tuple((low, high)) if not isinstance(low, str | bool):
            return real(low, high)
        case list():
            return categorical(short)
    return None


def _objective(short: Any) -> Json | None:
    return {"goal": short} if isinstance(short, str) else None


def _listed(named: Any, expand: Callable[[Any], Json | None], expected: str) -> Any:
    if not isinstance(named, Mapping):
        return named
    listed = []
    for name, given in named.items():
        fields = given if isinstance(given, Mapping) else expand(given)
        if fields is None:
            raise InvalidError(f"`{name}`: expected {expected}, not {given!r}")
        listed.append({"name": name, **fields})
        # JSON has no infinity, so an open end is written as null.
        if isinstance(ends := fields.get("range"), list | tuple):
            listed[-1]["range"] = [None if end in (-math.inf, math.inf) else end for end in ends]
    return listed


def settings(parameters: Named | None, objectives: Named | str | None, more: Json) -> Json:
    """Returns the fields of a study file."""
    if objectives is None or isinstance(objectives, str):
        objectives = {"value": objectives or "minimize"}
    kinds = "(low, high), a range, a list of levels, or `real`, `integer` or the like"
    fields = {
        **more,
        "parameters": _listed(parameters, _parameter, kinds),
        "objectives": _listed(objectives, _objective, '"minimize", "maximize" or a dict'),
        "constraints": _listed(more.get("constraints"), lambda _: None, 'a dict like {"max": 5}'),
    }
    return {name: value for name, value in fields.items() if value is not None}
