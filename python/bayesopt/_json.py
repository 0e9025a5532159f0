"""Python values as the JSON that the library reads."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import InvalidError

Json = dict[str, Any]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars, and the like
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"{value!r} is not a number, a string or a boolean")


_ENCODER = json.JSONEncoder(allow_nan=False, default=_plain)


def encode(fields: Json) -> str:
    """Returns the fields as JSON. An error names the one that has no such form."""
    try:
        return _ENCODER.encode(fields)
    except (TypeError, ValueError):
        for name, value in fields.items():
            try:
                _ENCODER.encode(value)
            except TypeError as error:
                raise InvalidError(f"`{name}`: {error}") from None
            except ValueError:
                raise InvalidError(f"`{name}` holds a number that is not finite") from None
        raise


def decode(text: str) -> Json:
    """Returns the fields of an answer."""
    fields: Json = json.loads(text)
    return fields
