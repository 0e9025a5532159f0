"""Other libraries as players, each on its own defaults."""

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from problems import Array, Json, Pool, applies
from run import History, Player, Run, Spent

warnings.filterwarnings("ignore")


def random(run: Run, seed: int, history: History) -> None:
    rng = np.random.default_rng(seed)
    while True:
        run(rng.random(run.dim))


def _optuna(
    sampler: str, run: Run, seed: int, history: History, module: str = "optuna.samplers"
) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    problem = run.problem
    study = optuna.create_study(
        directions=["minimize"] * problem.objectives,
        sampler=getattr(importlib.import_module(module), sampler)(seed=seed),
    )
    for x, y in zip(*history, strict=True) if history else ():
        params = problem.params(x)
        space = dict.fromkeys(params, optuna.distributions.FloatDistribution(0, 1))
        study.add_trial(optuna.trial.create_trial(params=params, distributions=space, value=y))
    while True:
        trial = study.ask()
        outcomes = run.measure(problem.point(_suggest(trial, problem.parameters))).tolist()
        for k, value in enumerate(outcomes[problem.objectives :]):
            trial.set_constraint(f"c{k}", value)
        study.tell(trial, outcomes[: problem.objectives])


def _suggest(trial: Any, parameters: list[Json]) -> Json:
    params: Json = {}
    for p in parameters:
        if not applies(p, params):
            continue
        if p["type"] == "categorical":
            params[p["name"]] = trial.suggest_categorical(p["name"], p["values"])
        else:
            suggest = trial.suggest_int if p["type"] == "integer" else trial.suggest_float
            params[p["name"]] = suggest(p["name"], p["low"], p["high"], log=p.get("log", False))
    return params


def _botorch(
    package: str,
    run: Run,
    seed: int,
    history: History,
    batch: int = 1,
    knowledge_gradient: bool = False,
) -> None:
    """The loop of BoTorch's own tutorials: refit, then 10 restarts from 512 raw samples."""
    import torch

    def load(module: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{package}.{module}"), name)

    model_type = load("models", "SingleTaskGP")
    mll_type = load("mlls", "ExactMarginalLogLikelihood") if package == "botorch_rs" else None
    mll_type = mll_type or importlib.import_module("gpytorch").ExactMarginalLogLikelihood
    fit, maximise = load("fit", "fit_gpytorch_mll"), load("optim", "optimize_acqf")
    torch.manual_seed(seed)
    if history:
        x, y = map(torch.tensor, history)
    else:
        # The tutorials' 2d + 2 would take the whole budget of a problem with many inputs.
        start = 2 * run.dim + 2 if run.dim <= 20 else 20
        x = torch.quasirandom.SobolEngine(run.dim, True, seed).draw(start).double()
        y = torch.tensor([run(row.numpy()) for row in x], dtype=torch.double)
    bounds = torch.tensor([[0.0] * run.dim, [1.0] * run.dim], dtype=torch.double)
    while True:
        model = model_type(x, -y[:, None])
        fit(mll_type(model.likelihood, model))
        if knowledge_gradient:
            score = load("acquisition", "qKnowledgeGradient")(model, num_fantasies=64)
        elif batch > 1:
            score = load("acquisition", "qLogNoisyExpectedImprovement")(model, x)
        else:
            score = load("acquisition", "LogExpectedImprovement")(model, best_f=-y.min())
        if batch > 1:
            mean = load("acquisition", "PosteriorMean")(model)
            run.recommend(maximise(mean, bounds, 1, 10, 512)[0][0].detach().numpy())
        new, _ = maximise(score, bounds=bounds, q=batch, num_restarts=10, raw_samples=512)
        values = [run(row.detach().numpy()) for row in new]
        x, y = (
            torch.cat([x, new.detach()]),
            torch.cat([y, torch.tensor(values, dtype=torch.double)]),
        )


def egobox(run: Run, seed: int, history: History) -> None:
    import egobox

    def value(x: Array) -> float:
        try:
            return run(x)
        except Spent:  # egobox logs exceptions and goes on, so let it finish unrecorded
            return float(run.results[-1][0])

    known = {"x_doe": history[0], "y_doe": history[1][:, None]} if history else {}
    egobox.Egor([[0.0, 1.0]] * run.dim, seed=seed, **known).minimize(
        lambda xs: np.array([[value(x)] for x in xs]), max_iters=run.budget
    )


def genoxide(run: Run, seed: int, history: History) -> None:
    import genoxide

    known = {tuple(x): y for x, y in zip(*history, strict=True)} if history else {}
    start = {"initial_genomes": history[0], "initial_points": len(known)} if history else {}

    def fitness(x: Array) -> float:
        if tuple(x) not in known:
            return run(x)
        run.restart_clock()
        return float(known[tuple(x)])

    space = genoxide.Real((0.0, 1.0), length=run.dim)
    bo = genoxide.Bo(space, objective="minimize", seed=seed, **start)
    bo.run(fitness, evaluations=run.budget + len(known))


def cma(run: Run, seed: int, history: History) -> None:
    import cma

    start = np.random.default_rng(seed).uniform(0.25, 0.75, run.dim)
    search = cma.CMAEvolutionStrategy(
        start, 0.25, {"bounds": [0, 1], "seed": seed + 1, "verbose": -9}
    )
    while True:
        points = search.ask()
        search.tell(points, [run(x) for x in points])


def _pool(
    choose: Callable[[Array, Array, Array, int], Any], run: Run, seed: int, history: History
) -> None:
    pool, rng = run.problem, np.random.default_rng(seed)
    assert isinstance(pool, Pool)
    rows = list(pool.start(seed))
    y = [run(row) for row in rows]
    while True:
        left = np.setdiff1d(np.arange(len(pool.outcomes)), rows)
        left = rng.permutation(left)  # so that ties are not settled by the table's order
        new = left[choose(pool.encoded[rows], -np.array(y), pool.encoded[left], pool.batch)]
        rows += list(new)
        y += [run(row) for row in new]


def _modal(x: Any, y: Any, candidates: Any, batch: int) -> Any:
    """The BOARD dashboard's recipe, on scaled inputs and outputs: a Matern GP, the top of UCB."""
    from modAL.acquisition import max_UCB
    from modAL.models import BayesianOptimizer
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    model = GaussianProcessRegressor(kernels.Matern(), normalize_y=True)
    learner = BayesianOptimizer(model, query_strategy=max_UCB, X_training=x, y_training=y)
    return np.ravel(learner.query(candidates, n_instances=batch)[0])


def _botorch_pool(x: Any, y: Any, candidates: Any, batch: int) -> Any:
    """Greedy qLogEI over the 500 rows of highest LogEI."""
    import torch
    from botorch import acquisition, fit, models, optim
    from gpytorch import ExactMarginalLogLikelihood

    x, y, candidates = map(torch.tensor, (x, y, candidates))
    model = models.SingleTaskGP(x, y[:, None])
    fit.fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    with torch.no_grad():
        blocks = [model.posterior(block) for block in candidates.split(512)]
        mean = torch.cat([b.mean for b in blocks])[:, 0]
        sd = torch.cat([b.variance for b in blocks])[:, 0].sqrt()
    score = acquisition.analytic._log_ei_helper((mean - y.max()) / sd) + sd.log()
    short = score.topk(min(500, len(score))).indices
    joint = acquisition.qLogExpectedImprovement(model, best_f=y.max())
    picks, _ = optim.optimize_acqf_discrete(joint, batch, candidates[short])
    return short[torch.cdist(picks, candidates[short]).argmin(1)].numpy()


PEERS: dict[str, Player] = {
    "random": random,
    "optuna": partial(_optuna, "GPSampler"),
    "optuna-tpe": partial(_optuna, "TPESampler"),
    "optuna-random": partial(_optuna, "RandomSampler"),
    "product-optuna": partial(_optuna, "Sampler", module="bayesopt.optuna"),
    "botorch": partial(_botorch, "botorch"),
    "botorch-rust": partial(_botorch, "botorch_rs"),
    "egobox": egobox,
    "genoxide": genoxide,
    "cma": cma,
    "random-pool": partial(_pool, lambda x, y, candidates, batch: np.arange(batch)),
    "modal": partial(_pool, _modal),
    "botorch-pool": partial(_pool, _botorch_pool),
    "botorch-qkg": partial(_botorch, "botorch", batch=4, knowledge_gradient=True),
    "botorch-rust-qkg": partial(_botorch, "botorch_rs", batch=4, knowledge_gradient=True),
    "botorch-qnei": partial(_botorch, "botorch", batch=4),
}
