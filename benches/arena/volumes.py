"""Writes the reference point and best hypervolume of the broad fronts, or of those named.

NSGA-II runs for 200 generations of 150. The reference lies beyond its last front by a tenth of that
front's extent. The volume is that of every feasible point seen, and 0.2% for the points between.
"""

import json
import sys

import numpy as np
from moocore import filter_dominated, hypervolume
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem

from broad import VOLUMES, front_models
from problems import Array, Json, Model


def evolve(model: Model, objectives: int, constraints: int, seed: int) -> tuple[Array, Array]:
    """The last front, and every feasible point seen."""
    space = Problem(len(model.bounds), objectives, n_ieq_constr=constraints, xl=0.0, xu=1.0)
    search, seen = NSGA2(pop_size=150).setup(space, seed=seed), []
    for _ in range(200):
        points = search.ask()
        y, limits = np.hsplit(np.array([model(x) for x in points.get("X")]), [objectives])
        search.tell(points.set("F", y, "G", limits))
        seen.append(y[(limits <= 0).all(1)])
    return search.opt.get("F"), np.vstack(seen)


def survey(model: Model, objectives: int) -> Json:
    constraints = model.sample.shape[1] - objectives
    # Constraints can cut a front into pieces, of which one run may miss some.
    runs = [evolve(model, objectives, constraints, seed) for seed in range(3 if constraints else 1)]
    fronts, seen = zip(*runs, strict=True)
    front = filter_dominated(np.vstack(fronts))
    reference = [float(f"{v:.5g}") for v in front.max(0) + 0.1 * np.ptp(front, axis=0)]
    volume = 1.002 * hypervolume(np.vstack(seen), ref=reference)
    return {"reference": reference, "volume": float(f"{volume:.5g}")}


if __name__ == "__main__":
    models, known = front_models(), json.loads(VOLUMES.read_text())
    known |= {name: survey(*models[name][:2]) for name in sys.argv[1:] or models}
    lines = (f'  "{name}": {json.dumps(entry)}' for name, entry in known.items())
    VOLUMES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
