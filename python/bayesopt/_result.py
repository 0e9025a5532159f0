"""What a function returned, as the fields of a `tell`."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .errors import OutcomeError


def by_outcome(result: Any, outcomes: Callable[[], list[str]]) -> dict[str, float | None]:
    """Names a number or a sequence by the measured outcomes. What is not finite becomes `None`."""
    if hasattr(result, "to_dict"):
        result = result.to_dict()
    elif hasattr(result, "tolist"):
        result = result.tolist()
    if result is None:
        raise OutcomeError("the result is None: return a number, or NaN for a failure")
    if not isinstance(result, Mapping):
        is_sequence = isinstance(result, Iterable) and not isinstance(result, str)
        values, names = list(result) if is_sequence else [result], outcomes()
        if len(values) != len(names):
            raise OutcomeError(f"expected a value for each of {names}, not {result!r}")
        result = dict(zip(names, values, strict=True))
    return {name: _number(name, value) for name, value in result.items()}


def _number(name: str, value: Any) -> float | None:
    try:
        return float(value) if value is not None and math.isfinite(value) else None
    except (TypeError, OverflowError):
        raise OutcomeError(f"outcome `{name}`: {value!r} is not a number") from None
