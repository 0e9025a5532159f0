"""Drives `bayesopt pipe` from Python, with the standard library alone.

cargo build --release --features cli
python3 examples/pipe.py target/release/bayesopt
"""

import json
import math
import subprocess
import sys
from typing import Any

STUDY = {
    "parameters": [
        {"name": "rate", "type": "real", "low": 1e-5, "high": 1, "log": True},
        {"name": "layers", "type": "integer", "low": 1, "high": 8},
    ],
    "objectives": [{"name": "loss", "goal": "minimize"}],
}


def train(rate: float, layers: int) -> float | None:
    """Stands in for an expensive job. None, which is JSON's null, marks a failure."""
    return None if rate > 0.3 else (math.log10(rate) + 1.6) ** 2 + 0.1 * (layers - 3) ** 2


def main(program: str = "bayesopt") -> None:
    with subprocess.Popen(
        [program, "pipe"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:

        def call(op: str, **fields: Any) -> Any:
            assert process.stdout
            print(json.dumps({"op": op, **fields}), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer

        call("new", study=STUDY)
        for _ in range(10):
            for trial in call("ask", count=3)["trials"]:
                call("tell", id=trial["id"], values={"loss": train(**trial["params"])})
        print(call("best"))


if __name__ == "__main__":
    main(*sys.argv[1:])
