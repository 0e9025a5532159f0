"""Times each feature through each interface, at a usual size and at ten times that.

    python benches/features/main.py [--through rust pipe command python] [--only NAME...]

Each time is of one request, the first after the results are told, so it includes a first fit. The
command line's also includes opening the folder. Peak memory is the whole process's, by GNU time.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import Any

from cases import CASES, Case, Json, measure

BINARY = os.environ.get("BAYESOPT", "target/release/bayesopt")
COMMANDS = {
    "ask": ["ask"],
    "recommend": ["best", "--model"],
    "pareto": ["best"],
    "predict": ["predict"],
    "history": ["export"],
}
IN_PYTHON = """
import json, sys, time, bayesopt
new, *tells, last = map(json.loads, sys.stdin)
study = bayesopt.Study(**new["study"])
for tell in tells:
    study.request(**tell)
start = time.perf_counter()
study.request(**last)
print(time.perf_counter() - start)
"""
# Seconds, and megabytes.
Cost = tuple[float, float]


@contextmanager
def started(command: list[str]) -> Iterator[subprocess.Popen[str]]:
    # A child of this process would start with this one's peak memory as its own.
    measured = ["time", "--format=%M", *command]
    with subprocess.Popen(measured, stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True) as process:
        yield process


def call(process: subprocess.Popen[str], request: Json) -> Json:
    assert process.stdout
    print(json.dumps(request), file=process.stdin, flush=True)
    answer: Json = json.loads(process.stdout.readline())
    assert "error" not in answer, answer
    return answer


def finish(process: subprocess.Popen[str], requests: list[Json]) -> tuple[str, float]:
    """What the process prints after these last requests, and its peak memory."""
    printed, log = process.communicate("".join(json.dumps(each) + "\n" for each in requests))
    assert process.returncode == 0, log
    return printed, int(log.split()[-1]) / 1024


def script(case: Case) -> list[Json]:
    """The case's requests, with results at the points of a design."""
    design = {"kind": "sobol", "size": case.results}
    points: list[Json] = []
    with started([BINARY, "pipe"]) as pipe:
        call(pipe, {"op": "new", "study": case.study | {"initial_design": design, "related": []}})
        while (left := case.results - len(points)) > 0:
            asked = call(pipe, {"op": "ask", "count": min(left, 1000)})
            points += [trial["params"] for trial in asked["trials"]]
    tells = [{"op": "tell", "params": p, "values": measure(case.study, p)} for p in points]
    return [{"op": "new", "study": case.study}, *tells, case.request]


def self_timed(command: list[str], requests: list[Json]) -> Cost:
    with started(command) as process:
        seconds, memory = finish(process, requests)
    return float(seconds), memory


def rust(requests: list[Json], _: Path) -> Cost:
    build = ["cargo", "build", "--release", "--quiet", "--message-format=json"]
    built = subprocess.check_output([*build, "--features=cli", "--bench=perform"])
    programs = [json.loads(line).get("executable") or "" for line in built.splitlines()]
    return self_timed([each for each in programs if "perform" in each], requests)


def python(requests: list[Json], _: Path) -> Cost:
    return self_timed([sys.executable, "-c", IN_PYTHON], requests)


def pipe(requests: list[Json], _: Path) -> Cost:
    with started([BINARY, "pipe"]) as process:
        for request in requests:
            start = time.perf_counter()
            call(process, request)
        return time.perf_counter() - start, finish(process, [])[1]


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def sheet(path: Path, rows: list[Json]) -> str:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted({name for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def command(requests: list[Json], folder: Path) -> Cost | None:
    new, *tells, last = requests
    if last["op"] not in COMMANDS:
        return None
    study = folder / "study.toml"
    study.write_text("".join(f"{key} = {toml(each)}\n" for key, each in new["study"].items()))
    told = sheet(folder / "results.csv", [tell["params"] | tell["values"] for tell in tells])
    subprocess.run([BINARY, "tell", study, told], check=True, capture_output=True)
    arguments = [*COMMANDS[last["op"]], str(study)]
    arguments += ["--count", str(last["count"])] if "count" in last else []
    arguments += [sheet(folder / "points.csv", last["params"])] if "params" in last else []
    start = time.perf_counter()
    with started([BINARY, *arguments]) as process:
        memory = finish(process, [])[1]
    return time.perf_counter() - start, memory


INTERFACES: dict[str, Callable[[list[Json], Path], Cost | None]] = {
    each.__name__: each for each in (rust, pipe, command, python)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    print(f"{'':28}" + "".join(f"{name:>22}" for name in options.through))
    for name in options.only:
        for size in (1, 10):
            random.seed(0)
            with tempfile.TemporaryDirectory() as folder:
                requests = script(CASES[name](size, Path(folder)))
                costs = [INTERFACES[each](requests, Path(folder)) for each in options.through]
            cells = [f"{it[0] * 1e3:11.1f} ms {it[1]:4.0f} MB" if it else " " * 22 for it in costs]
            print(f"{name:24}{size:3}x" + "".join(cells), flush=True)


if __name__ == "__main__":
    main()
