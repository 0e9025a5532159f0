"""bayesopt as a player, through `bayesopt pipe`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from problems import Array, Json, Pool
from run import History, Run

BINARY = os.environ.get("BAYESOPT", "target/release/bayesopt")

Call = Callable[..., Json]


@contextmanager
def pipe() -> Iterator[Call]:
    """Yields `call(op, **fields)`, which returns the answer to one request."""
    process = subprocess.Popen(
        [BINARY, "pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )

    def call(op: str, **fields: Any) -> Json:
        assert process.stdout
        print(json.dumps({"op": op, **fields}), file=process.stdin, flush=True)
        line = process.stdout.readline()
        if not line:
            raise RuntimeError(f"the process ended during {op!r}")
        answer: Json = json.loads(line)
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer

    try:
        yield call
    finally:
        process.kill()
        process.wait()


def product(settings: Json, plain: bool, run: Run, seed: int, history: History) -> None:
    """If `plain`, the study is told of no conditions, which release 0.1 cannot take."""
    problem = run.problem
    objectives = [{"name": f"y{k}", "goal": "minimize"} for k in range(problem.objectives)]
    constraints = [{"name": f"c{k}", "max": 0} for k in range(problem.constraints)]
    study = {"seed": seed, "objectives": objectives, "constraints": constraints, **settings}

    def tell(outcomes: Array, **which: Any) -> None:
        named = zip(objectives + constraints, outcomes.tolist(), strict=True)
        call("tell", values={o["name"]: y if np.isfinite(y) else None for o, y in named}, **which)

    with pipe() as call, tempfile.NamedTemporaryFile(suffix=".csv") as file:
        if isinstance(problem, Pool):
            problem.features.to_csv(file.name, index=False)
            call("new", study={**study, "pool": {"path": file.name}})
            for row in problem.start(seed):
                tell(run.measure(row), row=int(row))
        else:
            parameters = [
                {key: value for key, value in p.items() if not (plain and key == "when")}
                for p in problem.parameters
            ]
            call("new", study={**study, "parameters": parameters})
        for x, y in zip(*history, strict=True) if history else ():
            tell(np.array([y]), params=problem.params(x))
        count = problem.batch if history else problem.first_batch
        while True:
            for trial in call("ask", count=count)["trials"]:
                x = trial["row"] if isinstance(problem, Pool) else problem.point(trial["params"])
                tell(run.measure(x), id=trial["id"])
            count = problem.batch
            if problem.noise:
                run.recommend(problem.point(call("recommend")["params"]))
