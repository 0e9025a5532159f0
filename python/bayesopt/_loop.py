"""The loop of `Study.optimize`: ask, evaluate, tell."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from .errors import Error, InvalidError
from .trial import Trial

if TYPE_CHECKING:
    from .study import Study

Catch = type[Exception] | tuple[type[Exception], ...]
# What the function returned, and the seconds that it took.
Timed = tuple[Any, float]


def _evaluate(function: Callable[..., Any], trial: Trial) -> Timed:
    start = time.perf_counter()
    return function(**trial.params), time.perf_counter() - start


class Loop:
    """Evaluates a study's trials, in this thread or on an executor."""

    def __init__(self, study: Study, function: Callable[..., Any], catch: Catch) -> None:
        self.study, self.function, self.catch = study, function, catch
        # The trials in hand by id, and the futures of those that an executor has.
        self.open: set[int] = set()
        self.futures: dict[Future[Timed], Trial] = {}

    def run(
        self, total: int | None, executor: Executor | None, workers: int | None, bar: bool | None
    ) -> None:
        """Goes on until the study has `total` results, or nothing more to suggest."""
        from tqdm.auto import tqdm

        if executor is not None and workers is None:
            raise InvalidError("with an `executor`, give `workers`: how many trials run at once")
        workers = 1 if workers is None else workers
        if workers < 1:
            raise InvalidError(f"`workers` must be at least 1, not {workers}")
        about = self.study._describe()
        if total is None and "cost_budget" not in about["settings"]:
            raise InvalidError("give `trials`, or give the study a `cost_budget`")
        is_batched = any(each.get("per_batch") for each in about["parameters"])
        is_shown = bar if bar is not None else "ipykernel" in sys.modules or _is_terminal()
        finished = about["finished"]
        with ExitStack() as stack:
            meter = tqdm(total=total, initial=finished, unit="trial", disable=not is_shown)
            stack.enter_context(meter)
            if executor is None and workers > 1:
                executor = ThreadPoolExecutor(workers)
                stack.callback(executor.shutdown, wait=False)
            stack.callback(self._abandon)
            while True:
                wanted = workers if total is None else min(workers, total - finished)
                free = wanted - len(self.open)
                # Trials that share a setting are asked for together.
                if free > 0 and not (is_batched and self.open):
                    answer = self.study.request("ask", count=free)
                    trials = [Trial._read(each) for each in answer["trials"]]
                    # A short batch needs no word, but a run that ends for that reason does.
                    if "reason" in answer and not (trials or self.open):
                        warnings.warn(answer["reason"], stacklevel=3)
                    self.open.update(trial.id for trial in trials)
                    if executor is not None:
                        for trial in trials:
                            self.futures[executor.submit(_evaluate, self.function, trial)] = trial
                if not self.open:
                    return
                if executor is None:
                    self._record(trials[0], partial(_evaluate, self.function, trials[0]))
                for future in wait(self.futures, return_when=FIRST_COMPLETED).done:
                    self._record(self.futures[future], future.result)
                    del self.futures[future]
                finished = self.study._describe()["finished"]
                meter.update(finished - meter.n)

    def _record(self, trial: Trial, evaluate: Callable[[], Timed]) -> None:
        try:
            values, seconds = evaluate()
        except (BrokenExecutor, CancelledError):
            # These say nothing about the point, whatever `catch` covers.
            raise
        except self.catch as error:
            self.study.fail(trial, f"{type(error).__name__}: {error}")
        else:
            self.study.tell(trial, values, cost=seconds)
        self.open.discard(trial.id)

    def _abandon(self) -> None:
        """Cancels the trials in hand. One that cannot be stopped is still told when it ends."""
        for id in sorted(self.open):
            # It may have been told just before an interrupt.
            with suppress(Error):
                self.study.cancel(id)
        for future, trial in self.futures.items():
            if not future.cancel():
                future.add_done_callback(partial(self._record_late, trial))

    def _record_late(self, trial: Trial, future: Future[Timed]) -> None:
        if not future.cancelled() and future.exception() is None:
            with suppress(Error):
                self._record(trial, future.result)


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()
