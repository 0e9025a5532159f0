"""Each feature as a study, its results and one request. `k` is 1 at the usual size."""

import csv
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Case:
    study: Json
    results: int
    request: Json = field(default_factory=lambda: {"op": "ask"})


def reals(count: int, **more: Any) -> list[Json]:
    return [{"name": f"x{j}", "type": "real", "low": 0, "high": 1, **more} for j in range(count)]


def cube(inputs: int, objectives: int = 1, **more: Any) -> Json:
    goals = [{"name": f"y{k}", "goal": "minimize"} for k in range(objectives)]
    return {"parameters": reals(inputs), "objectives": goals, **more}


def point(inputs: int) -> Json:
    return {f"x{j}": random.random() for j in range(inputs)}


def measure(study: Json, params: Json) -> dict[str, float]:
    """A rippled bowl for each objective, and a plane for each constraint."""
    x = [v if isinstance(v, int | float) else len(v) % 3 / 3 for v in params.values()]
    values = {}
    for k, goal in enumerate(study["objectives"]):
        offsets = [v - 0.2 - 0.6 * (j % 7 == k) for j, v in enumerate(x)]
        values[goal["name"]] = sum(d * d + 0.1 * abs(d * 5 % 1 - 0.5) for d in offsets)
    for k, limit in enumerate(study.get("constraints", [])):
        values[limit["name"]] = x[k % len(x)] + x[(k * 3 + 1) % len(x)] - 1.6
    return values


def batch(count: int) -> Json:
    return {"op": "ask", "count": count}


def integer_programme(size: int) -> Json:
    parameters = reals(size, type="integer", high=20)
    rows = [{f"x{j}": random.randrange(4) for j in range(size)} for _ in range(size)]
    limits = [{"weights": row, "max": 8 * sum(row.values()) + 1} for row in rows]
    return cube(0, parameters=parameters, linear_constraints=limits)


def mixture(size: int, **more: Any) -> Json:
    total = {"weights": {f"x{j}": 1 for j in range(size)}, "min": 1, "max": 1}
    return cube(0, parameters=reals(size, step=0.01), linear_constraints=[total], **more)


def branches(count: int) -> Json:
    levels = ["k" * (n + 1) for n in range(count)]
    kind = {"name": "kind", "type": "categorical", "values": levels}
    own = [each | {"when": {"kind": [levels[j // 3]]}} for j, each in enumerate(reals(3 * count))]
    return cube(0, parameters=[kind, *own])


def categories(levels: int) -> Json:
    values = [f"level {n}" for n in range(levels)]
    kinds = [{"name": f"c{j}", "type": "categorical", "values": values} for j in range(4)]
    return cube(0, parameters=kinds + reals(2))


def pool(rows: int, folder: Path) -> Json:
    with (folder / "pool.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(point(8)))
        writer.writeheader()
        writer.writerows(point(8) for _ in range(rows))
    return {"pool": {"path": str(folder / "pool.csv")}, "objectives": cube(0)["objectives"]}


def limited(count: int) -> Json:
    return cube(8, constraints=[{"name": f"c{k}", "max": 0} for k in range(count)])


def ruled(count: int) -> Json:
    return cube(10, rules=[f"x{k % 10} * x{(k // 10 + k + 1) % 10} <= 0.5" for k in range(count)])


def few_of(size: int) -> Json:
    return mixture(size, cardinality=[{"of": [f"x{j}" for j in range(size)], "max": 4}])


def earlier(results: int) -> Json:
    def study() -> Json:
        points = [point(6) for _ in range(results)]
        return {"results": [{"params": p, "values": measure(cube(6), p)} for p in points]}

    return cube(6, related=[study() for _ in range(5)])


CASES: dict[str, Callable[[int, Path], Case]] = {
    "ask, by results": lambda k, _: Case(cube(8), 100 * k),
    "ask, by inputs": lambda k, _: Case(cube(20 * k), 100),
    "batch": lambda k, _: Case(cube(8), 100, batch(96 * k)),
    "batch, 2 objectives": lambda k, _: Case(cube(8, 2), 100, batch(38 * k)),
    "batch, 4 objectives": lambda k, _: Case(cube(8, 4), 100, batch(38 * k)),
    "6 objectives": lambda k, _: Case(cube(8, 6), 50 * k),
    "constraints": lambda k, _: Case(limited(3 * k), 100),
    "integers under limits": lambda k, _: Case(integer_programme(8 * k), 60),
    "stepped mixture": lambda k, _: Case(mixture(8 * k), 60, batch(24)),
    "few of many": lambda k, _: Case(few_of(12 * k), 60, batch(8)),
    "rules": lambda k, _: Case(ruled(3 * k), 60, batch(8)),
    "conditions": lambda k, _: Case(branches(4 * k), 100),
    "categories": lambda k, _: Case(categories(10 * k), 100, batch(8)),
    "pool, by rows": lambda k, folder: Case(pool(20_000 * k, folder), 100, batch(8)),
    "pool, by batch": lambda k, folder: Case(pool(20_000, folder), 100, batch(38 * k)),
    "earlier studies": lambda k, _: Case(earlier(100 * k), 20),
    "standard": lambda k, _: Case(cube(8, strategy="standard"), 100 * k),
    "dsa": lambda k, _: Case(cube(12, strategy="dsa"), 100, batch(38 * k)),
    "explore": lambda k, _: Case(cube(8, strategy="explore"), 100, batch(38 * k)),
    "knowledge gradient": lambda k, _: Case(
        cube(6, strategy="knowledge_gradient"), 50, batch(4 * k)
    ),
    "recommend": lambda k, _: Case(cube(8), 200 * k, {"op": "recommend"}),
    "predict": lambda k, _: Case(
        cube(8), 200, {"op": "predict", "params": [point(8) for _ in range(2_000 * k)]}
    ),
    "validate": lambda k, _: Case(cube(8), 100 * k, {"op": "validate"}),
    "importances": lambda k, _: Case(cube(10 * k), 200, {"op": "importances"}),
    "front": lambda k, _: Case(cube(8, 4), 500 * k, {"op": "pareto"}),
    "history": lambda k, _: Case(cube(8), 1_000 * k, {"op": "history"}),
}
