"""Problems with cheaper evidence. Budgets count full evaluations, and only those can be best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import yahpo
from problems import Array, Json, Problem, Suite, find
from product import Call, pipe
from run import Run, Spent

EARLIER_RESULTS = 60


class Coupling(Problem):
    """The share of the yield that one aryl halide loses: all of it, in a well that was not run."""

    def __init__(self, path: Path, halide: str) -> None:
        table, names = pd.read_csv(path), ["base", "ligand", "additive"]
        self.yields = table[table["aryl_halide"] == halide].set_index(names)["yield"]
        self.parameters = [
            {"name": name, "type": "categorical", "values": list(table[name].unique())}
            for name in names
        ]

    def measure(self, x: Any) -> Array:
        well = tuple(x[parameter["name"]] for parameter in self.parameters)
        return np.array([1 - self.yields.get(well, 0) / 100])


@dataclass
class Aided(Problem):
    """A problem with named parameters, and one kind of evidence about it."""

    task: Problem
    steps: int = 0
    levels: Json | None = None  # the type and the bounds of a fidelity
    relatives: Sequence[Problem] = ()
    is_mirrored: bool = False  # whether the relatives' inputs are, so that they mislead

    budget, optimum, floor, is_rate = 30, 0.0, 1e-4, True

    def __post_init__(self) -> None:
        self.parameters, self.dim = self.task.parameters, len(self.task.parameters)

    def measure(self, x: Any) -> Array:
        return self.task.measure(x)

    def point(self, params: Json) -> Json:
        return params

    def setting(self, unit: Array) -> Json:
        def value(parameter: Json, share: float) -> Any:
            if levels := parameter.get("values"):
                return levels[min(int(share * len(levels)), len(levels) - 1)]
            ends = np.array([parameter["low"], parameter["high"]], float)
            forth, back = (np.log, np.exp) if parameter["log"] else (np.asarray, np.asarray)
            number = float(np.clip(back(np.interp(share, [0, 1], forth(ends))), *ends))
            return round(number) if parameter["type"] == "integer" else number

        return {p["name"]: value(p, u) for p, u in zip(self.parameters, unit, strict=True)}

    def earlier_study(self, relative: Problem, rng: np.random.Generator) -> Json:
        """Random points; if they are numbers, the second half are steps from the best so far."""
        found: list[tuple[float, Array]] = []
        for count in range(EARLIER_RESULTS):
            unit = rng.random(self.dim)
            if count >= EARLIER_RESULTS / 2 and isinstance(relative, yahpo.Tuning):
                _, best = min(found, key=lambda result: result[0])
                unit = np.clip(best + 0.15 * rng.normal(size=self.dim), 0, 1)
            found.append((relative.measure(self.setting(unit))[0], unit))
        shown = [(self.setting(1 - unit if self.is_mirrored else unit), y) for y, unit in found]
        return {"results": [{"params": params, "values": {"y": y}} for params, y in shown]}

    def study(self, seed: int) -> Json:
        """What a study is told of the evidence."""
        if self.steps:
            return {"early_stopping": {"steps": self.steps}}
        if self.levels:
            return {
                "parameters": [*self.parameters, {"name": "level", **self.levels}],
                "fidelity": {"parameter": "level", "target": self.levels["high"]},
            }
        rng = np.random.default_rng([seed, 2])
        return {"related": [self.earlier_study(relative, rng) for relative in self.relatives]}


class AidedRun(Run):
    """Charges each step or cheap level its share of a full evaluation."""

    def __init__(self, problem: Aided, seed: int) -> None:
        super().__init__(problem, seed)
        self.aided, self.spent = problem, 0.0
        self.spent_by_result: list[float] = []

    def pay(self, params: Json, cost: float, is_full: bool) -> Json:
        self.spent += cost
        if self.spent > self.budget + 1e-9:
            raise Spent
        if not is_full:
            return {"y": self.aided.measure(params)[0]}
        self.spent_by_result.append(self.spent)
        return {"y": self.measure(params)[0]}

    def evaluate(self, call: Call, trial: Json, steps: int) -> None:
        params, levels, share = trial["params"], self.aided.levels, 1.0
        for step in range(1, steps):
            # The first epoch in YAHPO Gym is the untrained network.
            values = self.pay(params | {"epoch": step + 1}, 1 / steps, False)
            if call("progress", id=trial["id"], step=step, values=values)["stop"]:
                return
        if levels and (level := params.pop("level", None)):
            params, share = params | {"epoch": level, "trainsize": level}, level / levels["high"]
        values = self.pay(params, share / steps, share > 1 - 1e-9)
        call("tell", id=trial["id"], values=values, cost=share)

    def regret(self) -> Array:
        known = np.searchsorted(self.spent_by_result, self.problem.round_ends + 1e-6)
        return np.append(1.0, self.problem.regret(np.array(self.results)))[known]

    def play_product(self, settings: Json, plain: bool, seed: int) -> None:
        objectives = [{"name": "y", "goal": "minimize"}]
        study = {"seed": seed, "parameters": self.aided.parameters, "objectives": objectives}
        with pipe() as call:
            call("new", study=study | ({} if plain else self.aided.study(seed)) | settings)
            while True:
                self.evaluate(call, call("ask")["trials"][0], 1 if plain else self.aided.steps or 1)


SCENARIOS = {"net": "lcbench", "boost": "rbv2_xgboost", "tree": "rbv2_rpart"}
BOTH_KINDS = ("net-167168", "net-168329", "boost-12", "tree-14")
COUPLINGS = {
    "anisole": ("1-iodo-4-methoxybenzene", "1-chloro-4-(trifluoromethyl)benzene", "2-iodopyridine"),
    "pyridine": ("3-chloropyridine", "1-chloro-4-(trifluoromethyl)benzene", "2-iodopyridine"),
    "ethyl": ("1-bromo-4-ethylbenzene", "1-bromo-4-methoxybenzene", "3-iodopyridine"),
}


def tuning(data: Path | None, name: str, others: Sequence[int] = (), **aid: Any) -> Aided | None:
    kind, number = name.split("-")
    load = partial(yahpo.tuning, data, SCENARIOS[kind], numeric=True)
    task, relatives = load(int(number)), list(filter(None, map(load, others)))
    return Aided(task, relatives=relatives, **aid) if task else None


def after_others(data: Path | None, name: str, **aid: Any) -> Aided | None:
    networks, forests = (3945, 126025, 167161, 168330, 189862), (31, 37, 44, 1464, 4534)
    return tuning(data, name, networks if name.startswith("net") else forests, **aid)


def coupling(data: Path | None, halides: Sequence[str], **aid: Any) -> Aided | None:
    if not (path := find(data, "aryl_halides.csv")):
        return None
    task, *relatives = (Coupling(path, halide) for halide in halides)
    return Aided(task, relatives=relatives, **aid)


def curves(data: Path | None) -> Suite:
    names = (f"net-{task}" for task in (167168, 189873, 168329, 167200))
    return {name: tuning(data, name, steps=51) for name in names}


def fidelity(data: Path | None) -> Suite:
    epochs = {"type": "integer", "low": 2, "high": 52}
    rows = {"type": "real", "low": 0.03, "high": 1.0}
    return {
        name: tuning(data, name, levels=epochs if name.startswith("net") else rows)
        for name in BOTH_KINDS
    }


def transfer(data: Path | None) -> Suite:
    return {name: after_others(data, name) for name in BOTH_KINDS}


def reactions(data: Path | None) -> Suite:
    return {name: coupling(data, halides) for name, halides in COUPLINGS.items()}


def misled(data: Path | None) -> Suite:
    tuned = {name: after_others(data, name, is_mirrored=True) for name in BOTH_KINDS[::2]}
    return {**tuned, "pyridine": coupling(data, COUPLINGS["pyridine"][:2], is_mirrored=True)}


SUITES = {build.__name__: build for build in (curves, fidelity, transfer, reactions, misled)}
