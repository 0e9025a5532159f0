"""The sampler, on Optuna's own cases and on whole studies."""

import math
import pickle
from collections.abc import Callable
from pathlib import Path

import optuna
import pytest
from optuna.testing import pytest_samplers as cases

from bayesopt.errors import InvalidError
from bayesopt.optuna import Pruner, Sampler
from bayesopt.optuna._space import Space

optuna.logging.set_verbosity(optuna.logging.ERROR)


class TestOptunasCases(
    cases.BasicSamplerTestCase, cases.RelativeSamplerTestCase, cases.MultiObjectiveSamplerTestCase
):
    @pytest.fixture
    def sampler(self) -> Callable[[], Sampler]:
        return lambda: Sampler(seed=0)


def bowl(trial: optuna.Trial) -> float:
    return (trial.suggest_float("x", 0, 1) - 0.3) ** 2 + (trial.suggest_float("y", 0, 1) - 0.8) ** 2


def test_a_reloaded_study_goes_on_learning(tmp_path: Path) -> None:
    storage = f"sqlite:///{tmp_path}/optuna.db"
    optuna.create_study(storage=storage, study_name="s", sampler=Sampler(0)).optimize(bowl, 8)
    study = optuna.load_study(storage=storage, study_name="s", sampler=Sampler(0))
    study.optimize(bowl, 10)
    # Random search gets this close about once in twenty.
    assert study.best_value < 1e-3


def test_a_pickled_study_goes_on_alike() -> None:
    study = optuna.create_study(sampler=Sampler(0))
    study.optimize(bowl, 5)
    copy = pickle.loads(pickle.dumps(study))
    assert bowl(copy.ask()) == bowl(study.ask())


def test_constraints_and_maximising() -> None:
    def limited(trial: optuna.Trial) -> float:
        x = trial.suggest_float("x", 0, 1)
        trial.set_constraint("heat", x - 0.7)
        return x

    study = optuna.create_study(direction="maximize", sampler=Sampler(0))
    study.optimize(limited, 12)
    assert 0.68 < study.best_value <= 0.7


def test_two_objectives() -> None:
    def both(trial: optuna.Trial) -> tuple[float, float]:
        x = trial.suggest_float("x", -5, 5)
        return x**2, -((x - 2) ** 2)

    study = optuna.create_study(directions=["minimize", "maximize"], sampler=Sampler(0))
    study.optimize(both, 12)
    assert sum(0 <= trial.params["x"] <= 2 for trial in study.trials) >= 5


def test_branches_become_conditions() -> None:
    def branching(trial: optuna.Trial) -> float:
        if trial.suggest_categorical("model", [None, "net"]) is None:
            return trial.suggest_float("alpha", 0, 1)
        layers = trial.suggest_int("layers", 1, 2)
        return sum(trial.suggest_int(f"units{k}", 0, 64, step=8) for k in range(layers))

    study = optuna.create_study(sampler=Sampler(0))
    for params in ({"model": None}, {"model": "net", "layers": 1}, {"model": "net", "layers": 2}):
        study.enqueue_trial(params)
    study.optimize(branching, 8)
    assert {each["name"]: each["when"] for each in Space(study.trials, {}).parameters()} == {
        "x:model": {},
        "x:alpha": {"x:model": [0]},
        "x:layers": {"x:model": [1]},
        "x:units0": {"x:model": [1]},
        "x:units1": {"x:layers": [2]},
    }


def test_the_best_branch_is_found_and_tuned() -> None:
    def learners(trial: optuna.Trial) -> float:
        learner = trial.suggest_categorical("learner", "abcd")
        own = (trial.suggest_float(f"{learner}.{name}", 0, 1) for name in "xy")
        return "cabd".index(learner) + sum((value - 0.3) ** 2 for value in own)

    study = optuna.create_study(sampler=Sampler(0))
    study.optimize(learners, 30)
    # Random search gets this close about once in forty.
    assert study.best_value < 1e-3


@pytest.mark.parametrize("step", [1, 7])
def test_integers_too_large_for_a_float(step: int) -> None:
    top, given = 2**63 - 1, []

    def share(trial: optuna.Trial) -> float:
        given.append(trial.suggest_int("n", 0, top, step=step))
        return given[-1] / top

    study = optuna.create_study(direction="maximize", sampler=Sampler(0))
    study.optimize(share, 8)
    assert all(n % step == 0 for n in given)
    assert 0.99 * top < max(given) <= top


def test_faulty_settings_are_refused_before_any_trial() -> None:
    with pytest.raises(InvalidError, match="strategy.*`atuo`"):
        Sampler(strategy="atuo")
    with pytest.raises(InvalidError, match="set_constraint"):
        Sampler(constraints_func=lambda _: [0])
    # Whether this one suits depends on the objectives.
    study = optuna.create_study(directions=["minimize"] * 2, sampler=Sampler(acquisition="ehvi"))
    study.optimize(lambda trial: (bowl(trial), trial.params["x"]), 5)
    assert study.best_trials


def test_a_range_that_follows_another_parameter() -> None:
    def nested(trial: optuna.Trial) -> float:
        return trial.suggest_float("y", trial.suggest_float("x", 0, 1), 2)

    study = optuna.create_study(sampler=Sampler(0))
    study.optimize(nested, 10)
    assert all(trial.params["x"] <= trial.params["y"] for trial in study.trials)
    assert study.best_value < 0.2


def test_running_trials_are_not_suggested_again() -> None:
    storage = optuna.storages.InMemoryStorage()
    name = optuna.create_study(storage=storage).study_name
    studies = [
        optuna.load_study(study_name=name, storage=storage, sampler=Sampler(0)) for _ in "ab"
    ]
    assert len({studies[k % 2].ask().suggest_int("n", 1, 6) for k in range(6)}) == 6


@pytest.mark.filterwarnings("ignore:Fixed parameter")
def test_every_way_that_a_trial_ends() -> None:
    def unruly(trial: optuna.Trial) -> float:
        value = bowl(trial)
        match trial.number:
            case 2:
                raise KeyError
            case 3:
                raise optuna.TrialPruned
            case 4:
                trial.report(value, 0)
                raise optuna.TrialPruned
        return {5: math.inf, 6: math.nan}.get(trial.number, value)

    study = optuna.create_study(sampler=Sampler(0))
    study.enqueue_trial({"x": 0.25})
    study.enqueue_trial({"x": 7.0})
    study.optimize(unruly, 10, catch=[KeyError], n_jobs=2)
    assert [trial.params["x"] for trial in study.trials[:2]] == [0.25, 7.0]
    states = [trial.state.name for trial in study.trials]
    assert states[2:] == ["FAIL", "PRUNED", "PRUNED", "COMPLETE", "FAIL"] + ["COMPLETE"] * 3


@pytest.mark.parametrize("steps", [range(20), range(5, 1001, 5)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_pruner_stops_a_hopeless_curve_and_spares_the_best(steps: range, sign: int) -> None:
    def training(trial: optuna.Trial) -> float:
        floor = trial.suggest_float("floor", 0, 10)
        for step in steps:
            trial.report(value := sign * (floor + 1 / (step + 1)), step)
            if trial.number >= 8 and trial.should_prune():
                raise optuna.TrialPruned
        return value

    direction = optuna.study.StudyDirection["MINIMIZE" if sign > 0 else "MAXIMIZE"]
    study = optuna.create_study(direction=direction, sampler=Sampler(0), pruner=Pruner())
    for floor in [1, 2, 3, 4, 5, 6, 7, 8, 7.5, 0.5]:
        study.enqueue_trial({"floor": floor})
    study.optimize(training, 11)
    hopeless, best = study.trials[8:10]
    assert (hopeless.state.name, best.state.name) == ("PRUNED", "COMPLETE")
    assert len(hopeless.intermediate_values) < len(steps) * 0.75
