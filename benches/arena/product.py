"""bayesopt as a player, through `bayesopt pipe`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from problems import Pool
from run import History, Run

BINARY = os.environ.get("BAYESOPT", "target/release/bayesopt")

Json = dict[str, Any]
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


def product(settings: Json, run: Run, seed: int, history: History) -> None:
    study = {"seed": seed, "objectives": [{"name": "y", "goal": "minimize"}], **settings}
    with pipe() as call:
        if isinstance(run.problem, Pool):
            _play_pool(call, study, run, run.problem, seed)
        else:
            _play_box(call, study, run, history)


def _play_box(call: Call, study: Json, run: Run, history: History) -> None:
    names = [f"x{j}" for j in range(run.dim)]
    parameters = [{"name": name, "type": "real", "low": 0, "high": 1} for name in names]
    call("new", study={**study, "parameters": parameters})
    for x, y in zip(*history, strict=True) if history else ():
        call("tell", params=dict(zip(names, x.tolist(), strict=True)), values={"y": float(y)})
    noisy = run.problem.noise > 0
    count = 1 if not noisy else 4 if history else 2 * run.dim + 2
    while True:
        for trial in call("ask", count=count)["trials"]:
            call("tell", id=trial["id"], values={"y": run([trial["params"][n] for n in names])})
        if noisy:
            count, chosen = 4, call("recommend")["params"]
            run.recommend([chosen[name] for name in names])


def _play_pool(call: Call, study: Json, run: Run, pool: Pool, seed: int) -> None:
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        pool.features.to_csv(file.name, index=False)
        call("new", study={**study, "pool": {"path": file.name}})
        for row in pool.start(seed):
            call("tell", row=int(row), values={"y": run(row)})
        while True:
            for trial in call("ask", count=pool.batch)["trials"]:
                call("tell", id=trial["id"], values={"y": run(trial["row"])})
