"""Regret curves: the ones that are scored, a panel for each problem."""

from math import ceil, sqrt
from pathlib import Path

from matplotlib.figure import Figure

from problems import Problem
from scoring import Results, mean_curve


def plot(
    problems: dict[str, Problem], results: Results, peers: dict[str, Results], path: Path
) -> None:
    rows = ceil(sqrt(len(results) / 4))
    columns = ceil(len(results) / rows)
    figure = Figure(figsize=(max(2.8 * columns, 6), 2.5 * rows + 0.7), layout="constrained")
    for index, (name, runs) in enumerate(results.items()):
        problem, axes = problems[name], figure.add_subplot(rows, columns, index + 1)
        ends = problem.round_ends
        axes.plot(ends, mean_curve(problem, runs), "k", linewidth=2.2, label="bayesopt", zorder=3)
        for peer, record in peers.items():
            axes.plot(ends, mean_curve(problem, record[name]), linewidth=1.2, label=peer)
        axes.set_title(name)
        axes.spines[["top", "right"]].set_visible(False)
    lines = figure.axes[0].get_lines()
    figure.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
    figure.supxlabel("evaluations")
    figure.supylabel("mean log10 regret")
    figure.savefig(path, dpi=110)
