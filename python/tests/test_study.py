"""Asking, telling, saving and faults."""

import json
import math
import pickle
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

import bayesopt as bo
from bayesopt import errors

COMMAND = Path(sysconfig.get_path("scripts"), "bayesopt")
LINE = {"x": (0, 1)}


def command(*arguments: str | Path, input: str = "") -> str:
    return subprocess.check_output([COMMAND, *arguments], input=input, text=True)


def told(count: int, **settings: Any) -> bo.Study:
    study = bo.Study(LINE, **settings)
    for _ in range(count):
        trial = study.ask()
        study.tell(trial, (trial["x"] - 0.3) ** 2)
    return study


def test_suggestions_are_those_of_the_pipe() -> None:
    study = told(5, seed=3)
    requests: list[dict[str, Any]] = [{"op": "new", "study": study.settings}]
    for trial in study.trials:
        requests += [{"op": "ask"}, {"op": "tell", "id": trial.id, "values": trial.values}]
    lines = command("pipe", input="\n".join(map(json.dumps, requests))).splitlines()
    asked = [json.loads(line)["trials"][0]["params"] for line in lines[1::2]]
    assert asked == [trial.params for trial in study.trials]


def test_shorthands_and_numpy_values() -> None:
    study = bo.Study(
        {
            "a": (np.float32(0), np.int64(1)),
            "b": range(1, 5),
            "c": ["u", "v"],
            "d": bo.ordinal(np.array([2, 4, 8]), when={"c": ["u"]}),
        },
        {"y": "maximize"},
        constraints={"heat": {"max": 5}},
        seed=np.uint8(1),
    )
    kinds = [each["type"] for each in study.parameters]
    assert kinds == ["real", "integer", "categorical", "ordinal"]
    assert study.parameters[1]["high"] == 4
    trials = study.ask(3)
    assert all(("d" in trial.params) == (trial["c"] == "u") for trial in trials)
    study.tell(trials[0], np.array([1, 2], np.float32), cost=np.float32(3), notes={"by": "A"})
    study.tell(trials[1], {"y": np.int32(9), "heat": 6})
    study.tell(trials[2].id, [math.nan, 1])
    best = study.best
    assert (best.id, best.values, best.cost) == (0, {"y": 1, "heat": 2}, 3)
    assert best.notes == {"by": "A"}
    assert [trial.status for trial in study.trials] == ["complete", "complete", "failed"]


def test_a_range_may_have_an_infinite_end() -> None:
    study = bo.Study(LINE, {"y": {"goal": "minimize", "range": (0, math.inf)}})
    for x in (0.5, 0.7, 0.9):
        study.add({"x": x}, x - 0.5)
    assert study.predict({"x": 0})["low"]["y"][0] >= 0


def test_an_earlier_study_guides_the_first_trial(tmp_path: Path) -> None:
    earlier = bo.Study(LINE)
    for x in np.linspace(0, 1, 11):
        earlier.add({"x": x}, (x - 0.8) ** 2)
    earlier.to_frame().to_csv(tmp_path / "earlier.csv", index=False)
    for related in (earlier, tmp_path / "earlier.csv"):
        assert bo.Study(LINE, related=[related]).ask()["x"] == pytest.approx(0.8, abs=0.1)


def test_corrections() -> None:
    study = bo.Study(LINE)
    first, second, third = study.ask(3)
    study.tell(first, 2, sd=0.5)
    assert study.best.sd == {"value": 0.5}
    study.fail(second, "it broke")
    assert [trial.id for trial in study.pending] == [third.id]
    study.cancel(third)
    added = study.add({"x": 0.25}, 1)
    assert study.best.id == added
    study.amend(first, 0)
    assert study.best.value == 0
    study.retract(first)
    statuses = [trial.status for trial in study.trials]
    assert statuses == ["retracted", "failed", "cancelled", "complete"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda _: bo.Study({"x": (1, 0)}), errors.InvalidError, "`x`"),
        (lambda _: bo.Study({"x": 3}), errors.InvalidError, "`x`"),
        (lambda _: bo.Study({"x": (0, math.inf)}), errors.InvalidError, "not finite"),
        (lambda _: bo.Study(LINE, sede=1), errors.InvalidError, "sede"),
        (lambda _: bo.Study(LINE, "biggest"), errors.InvalidError, "biggest"),
        (lambda _: bo.Study(path="no/such.toml"), OSError, "such.toml"),
        (lambda study: study.tell(7, 1), errors.TrialError, "trial 7"),
        (lambda study: study.tell(0, None), errors.OutcomeError, "None"),
        (lambda study: study.tell(0, "1"), errors.OutcomeError, "not a number"),
        (lambda study: study.tell(0, [1, 2]), errors.OutcomeError, "each of"),
        (lambda study: study.tell(0, {"z": 1}), errors.OutcomeError, "outcome"),
        (lambda study: study.tell(0, 1, cots=2), errors.InvalidError, "cots"),
        (lambda study: study.add({"x": "a"}, 1), errors.ParameterError, "`x`"),
        (lambda study: study.best, errors.NoResultsError, "no trial"),
        (lambda study: study.recommend(), errors.NoResultsError, "result"),
    ],
)
def test_a_fault_is_named_and_changes_nothing(
    call: Any, error: type[Exception], words: str
) -> None:
    study = bo.Study(LINE)
    study.ask()
    before = study.state()
    with pytest.raises(error, match=words):
        call(study)
    assert study.state() == before


def test_a_finite_space_runs_out() -> None:
    study = bo.Study({"n": range(2)})
    assert {trial["n"] for trial in study.ask(5)} == {0, 1}
    with pytest.raises(errors.ExhaustedError):
        study.ask()


def test_copies_go_on_alike(tmp_path: Path) -> None:
    study = told(4)
    copies = [
        pickle.loads(pickle.dumps(study)),
        bo.Study.from_state(json.loads(json.dumps(study.state()))),
        study.save(tmp_path / "copy.toml"),
    ]
    assert [copy.ask() for copy in copies] == [study.ask()] * 3
    with pytest.raises(errors.FileError, match="exists"):
        study.save(tmp_path / "copy.toml")


def test_the_model_can_be_read() -> None:
    study = told(7)
    assert study.recommend()["x"] == pytest.approx(0.3, abs=0.1)
    predicted = study.predict(pd.DataFrame({"x": [0.3, 0.9], "note": "a"}))
    assert predicted == study.predict([{"x": 0.3}, {"x": 0.9}])
    assert predicted["mean"]["value"][0] < predicted["mean"]["value"][1]
    assert study.importances() == {"value": {"x": pytest.approx(1)}}


def test_the_command_line_shares_a_study(tmp_path: Path) -> None:
    path = tmp_path / "new" / "study.toml"
    study = told(1, path=path)
    # The wheel's program starts itself again, as the keeper of each trial.
    command("run", path, "--trials", "3", "--", sys.executable, "-c", "print({x} - 1)")
    assert [trial.status for trial in study.trials] == ["complete"] * 3
    assert study.trials[2].value == pytest.approx(study.trials[2]["x"] - 1)
    assert list(study.to_frame()) == command("export", path).splitlines()[0].split(",")
    pickle.loads(pickle.dumps(study)).ask()
    assert len(bo.Study(LINE, path=path).pending) == 1
    with pytest.raises(errors.InvalidError, match="differs in parameters"):
        bo.Study({"x": (0, 2)}, path=path)


def test_pools_and_results_as_data_frames(tmp_path: Path) -> None:
    pool = pd.DataFrame({"dose": [1.125, 2.375, 3.625], "base": ["a", "b", "a"]})
    study = bo.Study(pool=pool)
    done = pool.iloc[:2].assign(value=[1.125, 2.375])
    assert study.add_results(done)["recorded"] == 2
    assert study.add_results(done)["known"] == 2
    assert study.to_frame()[list(done)].equals(done)
    study.save(tmp_path / "study.toml")
    kept = bo.Study(pool=pool, path=tmp_path / "study.toml")
    assert pickle.loads(pickle.dumps(study)).ask().row == kept.ask().row == 2
    with pytest.raises(errors.InvalidError, match="differs in pool"):
        bo.Study(pool=pool.iloc[1:], path=tmp_path / "study.toml")


def test_a_hopeless_curve_is_stopped() -> None:
    study = bo.Study({"floor": (0, 10)}, early_stopping={"steps": 20})
    for floor in [8, 7, 6, 5, 4, 3, 2, 1, 7.5]:
        trial = study.ask(context={"floor": floor})
        if not any(study.progress(trial, step, floor + 1 / step) for step in range(1, 20)):
            study.tell(trial, floor + 1 / 20)
    assert study.best["floor"] == 1
    assert study.trials[-1].status == "stopped"
    assert study.trials[-1].progress[0] == {"step": 1, "values": {"value": 8.5}}
