"""Sets bayesopt beside other libraries on the same work. See README.md."""

import argparse
import json
import os
import sys
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from peers import PEERS
from problems import Box, Pool, levy, suites
from product import BINARY, product
from run import Player, Run
from scoring import Record, Results, mean_curve, print_scores

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def player(who: str, settings: str) -> Player:
    return PEERS[who] if who in PEERS else partial(product, json.loads(settings))


def play(args: argparse.Namespace, who: str, name: str, seed: int) -> Record:
    """Regret after each evaluation: of the best point, or under noise of the recommended one."""
    problem = suites(args.data)[args.what][name]
    assert problem is not None
    run = Run(problem, seed).play(player(who, args.settings), seed)
    if not run.values or (run.error and who not in PEERS):
        raise RuntimeError(f"{who} on {name}, seed {seed}: {run.error}")
    curve = np.minimum.accumulate(run.values)
    if problem.noise:
        curve[:] = run.recommended[0][1]
        for count, value in run.recommended:
            curve[count - 1 :] = value
    curve = np.pad(curve, (0, problem.budget - len(curve)), "edge") - problem.optimum
    return {
        "regret": [float(f"{value:.4g}") for value in curve],
        "seconds": round(sum(run.gaps), 3),
        "evaluations": len(run.values),
    }


def play_all(args: argparse.Namespace, who: str, names: list[str]) -> Results:
    os.environ.update(dict.fromkeys(THREADS, "1"))
    jobs = [(args, who, name, seed) for name in names for seed in range(args.seeds)]
    with get_context("spawn").Pool(int(os.environ.get("JOBS", 2))) as workers:
        runs = workers.starmap(play, jobs, chunksize=1)
    return {name: runs[i * args.seeds : (i + 1) * args.seeds] for i, name in enumerate(names)}


def chosen_problems(args: argparse.Namespace) -> dict[str, Box | Pool]:
    suite = suites(args.data).get(args.what)
    if suite is None:
        sys.exit(f"there is no suite `{args.what}`; there are {', '.join(suites(args.data))}")
    problems = {}
    for name in args.only or suite:
        if name not in suite:
            sys.exit(f"there is no problem `{name}`; there are {', '.join(suite)}")
        if problem := suite[name]:
            problems[name] = problem
        else:
            print(f"skipping {name}: its measurements are not in a --data folder", file=sys.stderr)
    return problems or sys.exit("no problem is left to play")


def record(args: argparse.Namespace, who: str) -> None:
    results = play_all(args, who, list(chosen_problems(args)))
    args.records.mkdir(parents=True, exist_ok=True)
    path = args.records / f"{args.what}.{who}.json"
    kept = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(kept | results, separators=(",", ":")))


def score(args: argparse.Namespace, who: str) -> None:
    problems = chosen_problems(args)
    paths = sorted(args.records.glob(f"{args.what}.*.json"))
    peers = {path.stem.split(".")[1]: json.loads(path.read_text()) for path in paths}
    if not peers:
        sys.exit(f"{args.records} has no records of `{args.what}`: `record` a peer first")
    for peer, records in peers.items():
        if missing := [name for name in problems if name not in records]:
            sys.exit(f"{peer} has no record of {', '.join(missing)}: `record` it, or use --only")
    results = play_all(args, who, list(problems))
    print_scores(args.what, problems, results, peers)
    if args.command == "plot":
        from plot import plot

        plot(problems, results, peers, args.out)


def duel(args: argparse.Namespace, who: str) -> None:
    """The product under `--settings` beside the product under `--against`, seed by seed."""
    problems = chosen_problems(args)
    other = argparse.Namespace(**{**vars(args), "settings": args.against})
    ours, theirs = play_all(args, who, list(problems)), play_all(other, who, list(problems))
    for name, problem in problems.items():
        sides = ours[name], theirs[name]
        wins = sum(a["regret"][-1] < b["regret"][-1] for a, b in zip(*sides, strict=True))
        regret = " and ".join(f"{mean_curve(problem, runs)[-1]:.2f}" for runs in sides)
        spent = " and ".join(f"{np.mean([run['seconds'] for run in runs]):.2f}" for runs in sides)
        print(f"{name}: better in {wins} of {args.seeds}; log10 regret {regret}; seconds {spent}")


def time(args: argparse.Namespace, who: str) -> None:
    """The time to the first suggestion after n known results, and the mean of the later rounds."""

    def gaps(n: int, dim: int, budget: int) -> list[float]:
        problem = Box(levy, [(-3, 7)] * dim, 0, budget, 0.5 * (args.batch > 1))
        x = np.random.default_rng(n).random((n, dim))
        history = x, np.array([problem(point) for point in x])
        run = Run(problem, 0).play(player(who, args.settings), 0, history)
        if run.error:
            raise RuntimeError(f"{who}: {run.error}")
        return run.gaps

    n, dim = map(int, args.what.split(","))
    gaps(12, 2, args.batch)  # imports and thread pools
    seconds = gaps(n, dim, args.batch * (args.steps + 1))
    first, later = sum(seconds[: args.batch]), sum(seconds[args.batch :]) / args.steps
    print(f"{who}: n={n} d={dim} first {first * 1e3:.1f} ms, then {later * 1e3:.2f} ms a round")


COMMANDS = {"record": record, "score": score, "plot": score, "duel": duel, "time": time}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", choices=COMMANDS)
    add("what", help="a suite; for `time`, results and inputs, such as 200,10")
    add("players", nargs="*", default=["product"], help=f"product, {', '.join(PEERS)}")
    add("--settings", default="{}", help="JSON that is merged into the product's study")
    add("--against", default="{}", help="for `duel`, the settings of the other side")
    add("--seeds", type=int, default=20)
    add("--only", nargs="*", help="problem names")
    add("--data", type=Path, help="the folder of measurements")
    add("--records", type=Path, default=Path("target/arena"), help="the folder of peers' runs")
    add("--out", type=Path, default=Path("regret.png"), help="for `plot`, the picture")
    add("--steps", type=int, default=40, help="for `time`, the number of rounds")
    add("--batch", type=int, default=1, choices=[1, 4], help="for `time`, the points in a round")
    args = parser.parse_args()
    if unknown := [who for who in args.players if who != "product" and who not in PEERS]:
        parser.error(f"there is no player `{unknown[0]}`; there are product, {', '.join(PEERS)}")
    if "product" in args.players and not Path(BINARY).is_file():
        parser.error(f"{BINARY} is missing: run `cargo build --release --features cli`")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    for who in args.players:
        COMMANDS[args.command](args, who)


if __name__ == "__main__":
    main()
