"""Pools: tables of measurements, and made-up tables of categories."""

from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from problems import Array, Model, Pool, find


def pool(
    data: Path | None, file: str, *settings: int, part: Callable[[Any], Any] = lambda table: table
) -> Pool | None:
    """The measurements in `file`, or a part of them."""
    path = find(data, file)
    return Pool(part(pd.read_csv(path)), *settings) if path else None


def _every_row(levels: list[int], outcome: Callable[[Array], Any]) -> Any:
    rows = np.array(list(product(*map(range, levels))))
    columns = {f"x{j}": [f"level{level}" for level in column] for j, column in enumerate(rows.T)}
    return pd.DataFrame({**columns, "y": [outcome(row) for row in rows]})


def shuffled_grid(model: Model, levels: int) -> Any:
    """A function on a grid whose levels are labels, in an order that tells nothing."""
    rng, dim = np.random.default_rng(levels), len(model.bounds)
    places = np.array([(rng.permutation(levels) + 0.5) / levels for _ in range(dim)])
    return _every_row([levels] * dim, lambda row: model(places[np.arange(dim), row])[0])


def nk_landscape(sites: int, levels: int, neighbours: int) -> Any:
    """Kauffman's model: each site adds a random effect of its level and its neighbours' levels."""
    rng = np.random.default_rng([sites, levels, neighbours])
    effects = rng.normal(size=(sites, *[levels] * (neighbours + 1)))

    def fitness(row: Array) -> Any:
        return sum(effects[j][tuple(np.roll(row, -j)[: neighbours + 1])] for j in range(sites))

    return _every_row([levels] * sites, fitness)
