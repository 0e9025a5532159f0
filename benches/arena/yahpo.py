"""Tuning problems: YAHPO Gym's networks, fitted to real tuning runs (Pfisterer et al. 2022)."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from problems import Array, Json, Problem, applies, find


class Layout(NamedTuple):
    """A network's inputs in order, the data set first, and the error rate from its outputs."""

    categories: str
    numbers: str
    error: Callable[[Array], Any]


IMPUTER = "num.impute.selected.cpo"
LEARNERS = {
    "svm": "cost gamma tolerance degree",
    "glmnet": "alpha s",
    "rpart": "cp maxdepth minbucket minsplit",
    "ranger": "num.trees sample.fraction mtry.power min.node.size num.random.splits",
    "aknn": "k M ef ef_construction",
    "xgboost": "nrounds eta gamma lambda alpha subsample max_depth min_child_weight "
    "colsample_bytree colsample_bylevel rate_drop skip_drop",
}
LAYOUTS = {
    "lcbench": Layout(
        "OpenML_task_id",
        "epoch batch_size learning_rate momentum weight_decay num_layers max_units max_dropout",
        lambda y: 1 - y[1] / 100,
    ),
    "rbv2_rpart": Layout(
        f"task_id {IMPUTER}", f"{LEARNERS['rpart']} trainsize repl", lambda y: 1 - y[0]
    ),
    "rbv2_xgboost": Layout(
        f"task_id booster {IMPUTER}", f"{LEARNERS['xgboost']} trainsize repl", lambda y: 1 - y[0]
    ),
    "rbv2_super": Layout(
        "task_id learner svm.kernel ranger.respect.unordered.factors ranger.splitrule "
        f"aknn.distance xgboost.booster {IMPUTER}",
        " ".join(f"{key}.{name}" for key, names in LEARNERS.items() for name in names.split())
        + " trainsize repl",
        lambda y: y[0],
    ),
}
FULL_FIDELITY = {"epoch": 52, "trainsize": 1.0, "repl": 10}
NUMERIC = {IMPUTER: "impute.mean", "booster": "gbtree"}


@cache
def _network(folder: Path) -> tuple[Any, Json]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    codes = json.loads((folder / "encoding.json").read_text())
    return onnxruntime.InferenceSession(folder / "model.onnx", options), codes


def _parameters(folder: Path, held: Json) -> list[Json]:
    """Those that `held` leaves free, each after the ones that it depends on."""
    space = json.loads((folder / "config_space.json").read_text())
    conditions: dict[str, Json] = {entry["name"]: {} for entry in space["hyperparameters"]}
    for group in space["conditions"]:
        for term in group.get("conditions", [group]):
            conditions[term["child"]][term["parent"]] = term.get("values") or [term["value"]]

    def depth(name: str) -> int:
        return 1 + max(map(depth, conditions[name]), default=0)

    parameters = []
    for entry in sorted(space["hyperparameters"], key=lambda entry: depth(entry["name"])):
        name = entry["name"]
        settled = {parent: levels for parent, levels in conditions[name].items() if parent in held}
        if name in held or not applies({"when": settled}, held):
            continue
        if "choices" in entry:
            parameter = {"type": "categorical", "values": entry["choices"]}
        else:
            kind = "integer" if entry["type"] == "uniform_int" else "real"
            parameter = {
                "type": kind,
                "low": entry["lower"],
                "high": entry["upper"],
                "log": entry["log"],
            }
        if when := {key: levels for key, levels in conditions[name].items() if key not in held}:
            parameter["when"] = when
        parameters.append({"name": name, **parameter})
    return parameters


class Tuning(Problem):
    """The error rate on one OpenML task. Its points are named parameters."""

    optimum, floor, is_rate = 0.0, 1e-4, True

    def __init__(self, folder: Path, task: int, budget: int | None, held: Json) -> None:
        self.folder, self.layout = folder, LAYOUTS[folder.name]
        self.held = {self.layout.categories.split()[0]: str(task), **FULL_FIDELITY, **held}
        self.parameters = _parameters(folder, self.held)
        self.dim = len(self.parameters)
        self.budget = budget or int(20 + 40 * self.dim**0.5)  # YAHPO Gym's own rule

    def point(self, params: Json) -> Json:
        active: Json = {}
        for parameter in self.parameters:
            if applies(parameter, active):
                active[parameter["name"]] = params[parameter["name"]]
        return active

    def measure(self, x: Any) -> Array:
        (network, codes), x = _network(self.folder), self.held | x
        categories = [codes[name][x.get(name, "#na#")] for name in self.layout.categories.split()]
        numbers = [x.get(name, 0) for name in self.layout.numbers.split()]
        first, second = (entry.name for entry in network.get_inputs())
        inputs = {first: np.array([categories], np.int32), second: np.array([numbers], np.float32)}
        return np.array([self.layout.error(network.run(None, inputs)[0][0])], float)


def tuning(
    data: Path | None, scenario: str, task: int, budget: int | None = None, numeric: bool = False
) -> Tuning | None:
    """If `numeric`, the categories are held at fixed levels."""
    folder = find(data, f"yahpo/{scenario}")
    return Tuning(folder, task, budget, NUMERIC if numeric else {}) if folder else None
