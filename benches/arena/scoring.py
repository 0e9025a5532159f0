"""Evaluations saved against each peer, from regret curves."""

from typing import TypedDict

import numpy as np

from problems import Array, Problem

LIMIT = 6.0
"""Of a saving, either way, so that no one problem decides the mean."""


class Record(TypedDict):
    """What is kept of one run."""

    regret: list[float]
    seconds: float
    evaluations: int


Results = dict[str, list[Record]]
"""A record for each seed, by problem."""


def mean_curve(problem: Problem, runs: list[Record]) -> Array:
    """Mean over seeds of log10 regret, at the end of each round. Rates are averaged first."""
    regret = np.maximum([run["regret"] for run in runs], problem.floor)
    if problem.is_rate:
        regret = regret.mean(0, keepdims=True)
    return np.asarray(np.log10(regret).mean(0)[problem.round_ends - 1])


def saving(problem: Problem, ours: Array, theirs: Array) -> float:
    """Their evaluations over ours, to reach and keep the worse of the two final regrets.

    If ours is the worse, we are charged the whole budget, so stalling early never pays.
    """
    if theirs[-1] == theirs[0] > ours[-1] + 0.01:  # they never improved: no level to compare at
        return LIMIT
    tie = np.log10(1.005) if problem.is_rate else 1e-9
    spent = problem.round_ends - problem.initial
    target = max(ours[-1], theirs[-1]) + tie

    def needed(curve: Array) -> int:
        return int(spent[max(np.flatnonzero(curve > target), default=-1) + 1])

    charged = needed(ours) if ours[-1] <= theirs[-1] + tie else spent[-1]
    return float(np.clip(needed(theirs) / charged, 1 / LIMIT, LIMIT))


def print_scores(
    suite: str, problems: dict[str, Problem], results: Results, peers: dict[str, Results]
) -> None:
    """A row for each problem, then the geometric mean of the savings against each peer."""
    savings: dict[str, list[float]] = {}
    print("mean log10 regret at the budget (evaluations saved against that peer)")
    headings = "".join(f"{peer:>18}" for peer in [*peers, "best of them"])
    print(f"{'':22}{'product':>9}{'seconds':>9}{headings}")
    for name, runs in results.items():
        problem = problems[name]
        ours = mean_curve(problem, runs)
        curves = {peer: mean_curve(problem, record[name]) for peer, record in peers.items()}
        curves["best of them"] = min(curves.values(), key=lambda curve: (curve[-1], curve.sum()))
        line = f"{name:22}{ours[-1]:9.3f}{np.mean([run['seconds'] for run in runs]):9.2f}"
        for peer, curve in curves.items():
            savings.setdefault(peer, []).append(saving(problem, ours, curve))
            line += f"{curve[-1]:9.3f} ({savings[peer][-1]:5.2f}x)"
        print(line)
    means = (f"{peer} {np.exp(np.log(values).mean()):.2f}x" for peer, values in savings.items())
    print(f"{suite}: " + ", ".join(means))
