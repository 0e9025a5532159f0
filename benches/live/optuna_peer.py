"""Optuna's GPSampler on the two standard problems, to set beside `cargo bench --bench live`.

Usage: python benches/live/optuna_peer.py [SEEDS]
"""

import math
import statistics
import sys
import time
from collections.abc import Callable

import optuna

FIRST_TIMED = 10
GRAMACY_OPTIMUM = 0.5997880520


def point(trial: optuna.Trial) -> tuple[float, float]:
    return trial.suggest_float("x0", 0, 1), trial.suggest_float("x1", 0, 1)


def gramacy(trial: optuna.Trial) -> list[float]:
    a, b = point(trial)
    wave = 1.5 - a - 2 * b - 0.5 * math.sin(math.tau * (a * a - 2 * b))
    trial.set_user_attr("constraints", [wave, a * a + b * b - 1.5])
    return [a + b]


def branin_currin(trial: optuna.Trial) -> list[float]:
    a, b = point(trial)
    u, v = 15 * a - 5, 15 * b
    valley = v - 5.1 / (4 * math.pi**2) * u * u + 5 / math.pi * u - 6
    branin = valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(u) + 10
    ratio = (((2300 * a + 1900) * a + 2092) * a + 60) / (((100 * a + 500) * a + 4) * a + 20)
    return [branin, (1 - math.exp(-0.5 / max(b, 1e-300))) * ratio]


def solve(
    study: optuna.Study, problem: Callable[[optuna.Trial], list[float]], budget: int
) -> float:
    """Runs the study, and returns the milliseconds that a round with a model takes."""
    study.optimize(problem, n_trials=FIRST_TIMED)
    started = time.perf_counter()
    study.optimize(problem, n_trials=budget - FIRST_TIMED)
    return 1e3 * (time.perf_counter() - started) / (budget - FIRST_TIMED)


def gramacy_run(seed: int) -> tuple[float, float]:
    sampler = optuna.samplers.GPSampler(
        seed=seed, constraints_func=lambda trial: trial.user_attrs["constraints"]
    )
    study = optuna.create_study(sampler=sampler)
    milliseconds = solve(study, gramacy, 30)
    feasible = [t.values[0] for t in study.trials if max(t.user_attrs["constraints"]) <= 0]
    return min(feasible, default=math.inf) - GRAMACY_OPTIMUM, milliseconds


def front_run(seed: int) -> tuple[float, float]:
    sampler = optuna.samplers.GPSampler(seed=seed)
    study = optuna.create_study(sampler=sampler, directions=["minimize", "minimize"])
    milliseconds = solve(study, branin_currin, 40)
    volume, ceiling = 0.0, 6.0
    for branin, currin in sorted(trial.values for trial in study.trials):
        if branin < 18 and currin < ceiling:
            volume += (18 - branin) * (ceiling - currin)
            ceiling = currin
    return volume, milliseconds


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    for label, run in [("Gramacy, regret", gramacy_run), ("Branin-Currin, volume", front_run)]:
        scores, times = zip(*map(run, range(seeds)), strict=True)
        score, milliseconds = statistics.median(scores), statistics.median(times)
        print(f"{label}: median {score:.4g}, {milliseconds:.1f} milliseconds a round")


if __name__ == "__main__":
    main()
