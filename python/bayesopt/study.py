"""A study: the pipe's requests as methods."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from . import space
from ._home import Home, as_csv
from ._json import Json, decode, encode
from ._loop import Catch, Loop
from ._result import by_outcome
from .errors import ExhaustedError, NoResultsError, StuckError
from .trial import Recommendation, Trial

if TYPE_CHECKING:
    import pandas

Params = Mapping[str, Any]
Location = str | os.PathLike[str]


class Study:
    """Says what to try, and learns from what came out. Threads may share one.

    Args:
        parameters: by name, `(low, high)` for a real number, a `range`, a list of levels, or what
            `real`, `integer`, `ordinal` and `categorical` return.
        objectives: `"minimize"` (the default) or `"maximize"`, or such goals by name.
        path: a study file, which the command line and the dashboard open too. Every change is
            then on disk when its call returns. With no other argument, it must exist.
        settings: any other field of a study file, such as `seed`, `constraints` or `rules`. A
            `pool` may be a data frame, and `related` may list studies.
    """

    def __init__(
        self,
        parameters: space.Named | None = None,
        objectives: space.Named | str | None = None,
        *,
        path: Location | None = None,
        **settings: Any,
    ) -> None:
        if path is not None and parameters is None and objectives is None and not settings:
            self._home = Home.open(Path(path).absolute())
        else:
            if isinstance(related := settings.get("related"), list | tuple):
                settings["related"] = [_earlier(each) for each in related]
            home = Home.start(space.settings(parameters, objectives, settings))
            self._home = home if path is None else home.kept_at(Path(path).absolute())
        self._outcomes: list[str] = []

    @classmethod
    def from_state(cls, state: Json) -> Self:
        """Goes on from a `state`, whose settings under `"study"` may have been edited."""
        study = cls.__new__(cls)
        study._home, study._outcomes = Home.resume(state), []
        return study

    def request(self, op: str, **fields: Any) -> Json:
        """Returns the answer to any request of the pipe. Fields that are `None` are left out."""
        given = {name: value for name, value in fields.items() if value is not None}
        if op in ("new", "resume"):
            self._outcomes = []
        return decode(self._home.engine.perform(encode({"op": op, **given})))

    @overload
    def ask(self, count: None = None, **fields: Any) -> Trial: ...
    @overload
    def ask(self, count: int, **fields: Any) -> list[Trial]: ...
    def ask(self, count: int | None = None, **fields: Any) -> Trial | list[Trial]:
        """Opens a trial or, with `count`, a list of up to that many.

        `context` holds some parameters fixed, `current` is where a move starts, and `seconds` is
        a deadline. Without `count`, having nothing to give raises `ExhaustedError` or `StuckError`.
        """
        answer = self.request("ask", count=count, **fields)
        trials, reason = [Trial._read(each) for each in answer["trials"]], answer.get("reason")
        if count is None and not trials:
            raise StuckError(reason) if reason else ExhaustedError(ExhaustedError.__doc__)
        if reason:
            warnings.warn(reason, stacklevel=2)
        return trials[0] if count is None else trials

    def tell(self, trial: Trial | int, values: Any, **fields: Any) -> None:
        """Records a trial's result. An objective that is NaN or infinite fails the trial.

        `values` is a number, numbers by outcome, or a sequence of the objectives and then the
        constraints. The fields are `sd`, `cost`, `notes`, `unmeasured`, and `params` that differed.
        """
        self.request("tell", id=_id(trial), **self._entry(values, fields))

    def progress(
        self, trial: Trial | int, step: int, values: Any, *, cost: float | None = None
    ) -> bool:
        """Reports a trial's values after a step, counted from 1, and returns whether to stop it.

        It needs `early_stopping`. After `True` the trial is closed. Otherwise `tell` closes it.
        `cost` is what it has taken so far.
        """
        named = by_outcome(values, self._measured)
        answer = self.request("progress", id=_id(trial), step=step, values=named, cost=cost)
        return bool(answer["stop"])

    def add(self, params: Params | None, values: Any, **fields: Any) -> int:
        """Records a result that was not asked for, at `params` or a `row`, and returns its id."""
        return int(self.request("tell", params=params, **self._entry(values, fields))["id"])

    def add_results(
        self, results: pandas.DataFrame | Location, *, amend: bool = False, past: bool = False
    ) -> Json:
        """Records a data frame, CSV file or workbook as `bayesopt tell` does, and counts its rows.

        With `amend`, rows may replace results. With `past`, its ids are another study's.
        """
        if isinstance(results, str | os.PathLike):
            name, contents = os.fspath(results), Path(results).read_bytes()
        else:
            name, contents = "the data frame", as_csv(results) or b""
        return decode(self._home.engine.tell_sheet(name, contents, amend, past))

    def amend(self, trial: Trial | int, values: Any, **fields: Any) -> None:
        """Replaces a result. The arguments are those of `tell`."""
        self.request("amend", id=_id(trial), **self._entry(values, fields))

    def fail(self, trial: Trial | int, reason: str | None = None) -> None:
        """Records that the point is bad, so that its surroundings are avoided."""
        self.request("fail", id=_id(trial), reason=reason)

    def cancel(self, trial: Trial | int) -> None:
        """Gives up a trial without blaming its point."""
        self.request("cancel", id=_id(trial))

    def retract(self, trial: Trial | int) -> None:
        """Withdraws a result."""
        self.request("retract", id=_id(trial))

    def optimize(
        self,
        function: Callable[..., Any],
        trials: int | None = None,
        *,
        executor: Executor | None = None,
        workers: int | None = None,
        catch: Catch = (),
        progress_bar: bool | None = None,
    ) -> Self:
        """Calls `function(**params)` until the study has `trials` results, earlier ones included.

        Ctrl-C or an exception cancels the trials in hand, keeps all results, and is raised.

        Args:
            function: returns what `tell` takes. The seconds that it took are the trial's cost.
            trials: the number of results at which to stop, failures included. A study with a
                `cost_budget`, in seconds, also stops when that is spent, and needs no `trials`.
            executor: any `concurrent.futures` executor. It needs `workers`.
            workers: how many trials run at once; on threads, if there is no `executor`.
            catch: exceptions that mean a bad point, and fail only their trial.
            progress_bar: whether to show one; by default, in terminals and notebooks.
        """
        Loop(self, function, catch).run(trials, executor, workers, progress_bar)
        return self

    @property
    def trials(self) -> list[Trial]:
        """Every trial, by id."""
        return [Trial._read(each) for each in self.request("history")["trials"]]

    @property
    def pending(self) -> list[Trial]:
        """The trials that await a result."""
        return [Trial._read(each) for each in self.request("pending")["trials"]]

    @property
    def best(self) -> Trial:
        """The best result that meets the constraints. Raises `NoResultsError` if there is none."""
        best = self.request("best")
        if best["params"] is None:
            raise NoResultsError("no trial has a result that meets the constraints yet")
        return Trial._read(self.request("history")["trials"][best["id"]] | best)

    @property
    def front(self) -> list[Trial]:
        """The results that no other beats on every objective."""
        front, trials = self.request("pareto")["front"], self.trials
        return [trials[each["id"]] for each in front]

    def recommend(self, **fields: Any) -> Recommendation:
        """The model's optimum: within a `context`, or with `tried=True` among the results."""
        return Recommendation._read(self.request("recommend", **fields))

    def predict(self, points: Params | Iterable[Params] | pandas.DataFrame) -> Json:
        """Returns `mean`, `sd`, and a 95% interval from `low` to `high`: lists, by outcome."""
        if isinstance(points, Mapping):
            points = [points]
        elif hasattr(points, "to_dict"):
            # An inactive parameter has an empty cell, and other columns are not settings.
            frame: Any = points
            frame = frame.filter([each["name"] for each in self.parameters])
            points = [row.dropna().to_dict() for _, row in frame.astype(object).iterrows()]
        return self.request("predict", params=list(points))

    def importances(self) -> dict[str, dict[str, float]]:
        """By outcome, each parameter's share of its variation."""
        return dict(self.request("importances")["importances"])

    def to_frame(self) -> pandas.DataFrame:
        """Every trial, with the columns of `bayesopt export`. It needs pandas."""
        import pandas

        sheet = decode(self._home.engine.results())
        return pandas.DataFrame(sheet["rows"], columns=sheet["headings"])

    @property
    def parameters(self) -> list[Json]:
        """The parameters as a study file lists them, even if they were inferred from a pool."""
        return list(self._describe()["parameters"])

    @property
    def settings(self) -> Json:
        """A copy of the fields of its study file."""
        return self._home.settings()

    def state(self) -> Json:
        """The settings and trials as JSON data, for `from_state`. It names a pool's file only."""
        return dict(self.request("state")["state"])

    def save(self, path: Location) -> Study:
        """Copies the study to a new study file, and returns the study that is kept there."""
        self._home.save(Path(path).absolute())
        return Study(path=path)

    def __repr__(self) -> str:
        kept = f" in {self._home.path}" if self._home.path else ""
        return f"<Study with {self._describe()['finished']} results{kept}>"

    def _describe(self) -> Json:
        return decode(self._home.engine.describe())

    def _measured(self) -> list[str]:
        # A study file may be edited at any time.
        if self._home.path or not self._outcomes:
            self._outcomes = self._describe()["measured"]
        return self._outcomes

    def _entry(self, values: Any, fields: Json) -> Json:
        entry = {**fields, "values": by_outcome(values, self._measured)}
        if fields.get("sd") is not None:
            entry["sd"] = by_outcome(fields["sd"], self._measured)
        return entry


def _earlier(study: Any) -> Any:
    """A study, or the path of one, as an entry of `related`."""
    if isinstance(study, Study):
        complete = (trial for trial in study.trials if trial.status == "complete")
        return {"results": [{"params": each.params, "values": each.values} for each in complete]}
    return {"path": study} if isinstance(study, str | os.PathLike) else study


def _id(trial: Trial | int) -> int:
    return trial.id if isinstance(trial, Trial) else trial
