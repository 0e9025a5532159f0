"""Trials and recommendations, as a study hands them out."""

from dataclasses import dataclass, field
from typing import Any, Self

from ._json import Json
from .errors import OutcomeError


@dataclass(frozen=True, kw_only=True)
class _Point:
    params: dict[str, Any]
    """The settings. Inactive parameters are left out."""
    row: int | None = None
    """Its row of the pool, counted from 0."""
    label: str | None = None
    """That row's name."""
    feasibility: float | None = None
    """For a best or recommended point, the chance that it truly meets the constraints."""
    warning: str | None = None
    """Says so if it may meet them only by luck."""

    def __getitem__(self, name: str) -> Any:
        return self.params[name]

    def __repr__(self) -> str:
        known = (f"{name}={it!r}" for name, it in vars(self).items() if it not in (None, {}, []))
        return f"{type(self).__name__}({', '.join(known)})"

    @classmethod
    def _read(cls, answer: Json) -> Self:
        known = cls.__dataclass_fields__
        return cls(**{name: value for name, value in answer.items() if name in known})


@dataclass(frozen=True, kw_only=True, repr=False)
class Recommendation(_Point):
    """The model's optimum. `recommendation["x"]` is the setting of `x`."""

    id: int | None = None
    """Its trial, if it was chosen among those tried."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Trial(_Point):
    """One evaluation, as it stood when it was read. `trial["x"]` is the setting of `x`."""

    id: int
    status: str = "pending"
    """One of pending, complete, failed, stopped, cancelled and retracted."""
    values: dict[str, float] = field(default_factory=dict)
    """What was measured, by outcome."""
    sd: dict[str, float] = field(default_factory=dict)
    """The noise on those values, where it was given."""
    unmeasured: list[str] = field(default_factory=list)
    """The outcomes that were said not to be known."""
    progress: list[Json] = field(default_factory=list)
    """The `step` and `values` of each report on the way."""
    cost: float | None = None
    notes: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None
    """Why it failed."""

    @property
    def value(self) -> float:
        """The measured value, if there is just one."""
        if len(self.values) != 1:
            raise OutcomeError(f"trial {self.id} has {len(self.values)} values: use `values`")
        return next(iter(self.values.values()))
