"""Sets bayesopt beside other libraries on the same work. See README.md."""

import argparse
import json
import os
import sys
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import broad
import suites
from evidence import Aided, AidedRun
from functions import levy
from peers import PEERS
from problems import Box, Problem
from product import BINARY, product
from run import Player, Run
from scoring import Record, Results, mean_curve, print_scores

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def changed(args: argparse.Namespace, **changes: object) -> argparse.Namespace:
    return argparse.Namespace(**vars(args) | changes)


def player(args: argparse.Namespace, who: str) -> Player:
    return PEERS[who] if who in PEERS else partial(product, args.settings, args.plain)


def play(args: argparse.Namespace, who: str, name: str, seed: int) -> Record:
    problem = suites.suite(args.what, args.data)[name]
    assert problem is not None
    run: Run
    if isinstance(problem, Aided) and who not in PEERS:
        run = aided = AidedRun(problem, seed)
        run.play(lambda *_: aided.play_product(args.settings, args.plain, seed), seed)
    else:
        run = Run(problem, seed).play(player(args, who), seed)
    if not run.results or (run.error and who not in PEERS):
        raise RuntimeError(f"{who} on {name}, seed {seed}: {run.error}")
    if run.error:
        print(f"{who} on {name}, seed {seed}, stopped early: {run.error}", file=sys.stderr)
    return {
        "regret": [float(f"{value:.5g}") for value in run.regret()],
        "seconds": round(sum(run.gaps), 3),
        "evaluations": len(run.results),
    }


def play_all(args: argparse.Namespace, who: str, names: list[str]) -> Results:
    os.environ.update(dict.fromkeys(THREADS, "1"))
    seeds = range(args.first, args.first + args.seeds)
    jobs = [(args, who, name, seed) for name in names for seed in seeds]
    with get_context("spawn").Pool(int(os.environ.get("JOBS", 2))) as workers:
        runs = workers.starmap(play, jobs, chunksize=1)
    return {name: runs[i * args.seeds : (i + 1) * args.seeds] for i, name in enumerate(names)}


def chosen_problems(args: argparse.Namespace) -> dict[str, dict[str, Problem]]:
    """What is to be played, by suite."""
    wanted = [
        s for word in args.what.split(",") for s in (broad.SUITES if word == "broad" else [word])
    ]
    if unknown := [suite for suite in wanted if suite not in suites.SUITES]:
        sys.exit(f"there is no suite `{unknown[0]}`; there are broad, {', '.join(suites.SUITES)}")
    offered = [
        (suite, name, problem)
        for suite in wanted
        for index, (name, problem) in enumerate(suites.suite(suite, args.data).items())
        if broad.is_for_judging(suite, index) == args.judge
    ]
    names = [name for _, name, _ in offered]
    if unknown := [name for name in args.only if name not in names]:
        sys.exit(f"there is no problem `{unknown[0]}` to play; there are {', '.join(names)}")
    chosen: dict[str, dict[str, Problem]] = {}
    for suite, name, problem in offered:
        if args.only and name not in args.only:
            continue
        if problem:
            chosen.setdefault(suite, {})[name] = problem
        else:
            print(f"skipping {name}: its measurements are not in a --data folder", file=sys.stderr)
    return chosen or sys.exit("no problem is left to play")


def record(args: argparse.Namespace, who: str, problems: dict[str, Problem]) -> None:
    path = args.records / f"{args.what}.{args.label or who}.json"
    kept: Results = json.loads(path.read_text()) if path.exists() else {}
    if short := [name for name in problems if len(kept.get(name, [])) < args.first]:
        sys.exit(f"{path} lacks seeds before --first {args.first} of {', '.join(short)}")
    for name, runs in play_all(args, who, list(problems)).items():
        kept[name] = kept.get(name, [])[: args.first] + runs
    args.records.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(kept, separators=(",", ":")))


def score(args: argparse.Namespace, who: str, problems: dict[str, Problem]) -> None:
    paths = sorted(args.records.glob(f"{args.what}.*.json"))
    peers = {path.stem.split(".", 1)[1]: json.loads(path.read_text()) for path in paths}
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


def duel(args: argparse.Namespace, who: str, problems: dict[str, Problem]) -> None:
    """The product under `--settings` beside the product under `--against`, seed by seed."""
    other = changed(args, settings=args.against)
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
        history = x, np.array([problem.measure(point)[0] for point in x])
        run = Run(problem, 0).play(player(args, who), 0, history)
        if run.error:
            raise RuntimeError(f"{who}: {run.error}")
        return run.gaps

    n, dim = map(int, args.what.split(","))
    gaps(12, 2, args.batch)  # imports and thread pools
    seconds = gaps(n, dim, args.batch * (args.steps + 1))
    first, later = sum(seconds[: args.batch]), sum(seconds[args.batch :]) / args.steps
    print(f"{who}: n={n} d={dim} first {first * 1e3:.1f} ms, then {later * 1e3:.2f} ms a round")


COMMANDS = {"record": record, "score": score, "plot": score, "duel": duel}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("command", choices=[*COMMANDS, "time"])
    add("what", help="suites, with commas between; for `time`, results and inputs, such as 200,10")
    add("players", nargs="*", default=["product"], help=f"product, {', '.join(PEERS)}")
    add(
        "--settings",
        type=json.loads,
        default="{}",
        help="JSON that is merged into the product's study",
    )
    add(
        "--against",
        type=json.loads,
        default="{}",
        help="for `duel`, the settings of the other side",
    )
    add("--seeds", type=int, default=20)
    add("--first", type=int, default=0, help="the first seed; `record` keeps those before it")
    add("--as", dest="label", help="for `record`, the name to keep the runs under")
    add("--judge", action="store_true", help="play the third of `broad` that is kept for judging")
    add("--plain", action="store_true", help="tell the product of no conditions or evidence")
    add("--only", nargs="*", default=[], help="problem names")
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
    if args.seeds < 1 or args.first < 0:
        parser.error("--seeds must be 1 or more, and --first 0 or more")
    if args.label and len(args.players) > 1:
        parser.error("--as names the record of one player")
    if args.command == "plot" and ("," in args.what or args.what == "broad"):
        parser.error("`plot` draws one suite")
    for who in args.players:
        if args.command == "time":
            time(args, who)
        else:
            for suite, problems in chosen_problems(args).items():
                COMMANDS[args.command](changed(args, what=suite), who, problems)


if __name__ == "__main__":
    main()
