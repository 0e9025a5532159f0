"""The code in the manual, the example and the plots."""

import re
import runpy
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import bayesopt as bo
from bayesopt import plots

ROOT = Path(__file__).parents[2]
matplotlib.use("agg")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_runs(
    page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {})
    assert "'x':" in capsys.readouterr().out


def test_the_example_finds_a_good_classifier(capsys: pytest.CaptureFixture[str]) -> None:
    runpy.run_path(str(ROOT / "python/examples/tune_scikit_learn.py"))
    assert float(capsys.readouterr().out.split()[-1]) > 0.9


def test_plots_show_the_study() -> None:
    study = bo.Study(
        {"x": bo.real(0.1, 1, log=True), "c": ["a", "b"]}, {"y": "minimize", "z": "maximize"}
    )
    for x, c, z in [(0.1, "a", 1), (0.5, "b", 2), (1.0, "a", 0)]:
        study.add({"x": x, "c": c}, [x, z])
    for axes in (plots.history(study), plots.front(study)):
        assert [len(np.asarray(dots.get_offsets())) for dots in axes.collections] == [3, 2]
    curve = plots.effect(study, "x").lines[0]
    means = study.predict([{"x": 0.1, "c": "a"}])["mean"]["y"]
    assert np.asarray(curve.get_ydata())[0] == pytest.approx(means[0])
    assert list(np.asarray(plots.effect(study, "c", "z").lines[0].get_xdata())) == ["a", "b"]
    assert len(plots.importances(study).patches) == 2
