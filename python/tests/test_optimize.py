"""The loop, and how it meets executors, signals and forks."""

import fcntl
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from distributed import Client, LocalCluster

import bayesopt as bo
from bayesopt import errors

LINE = {"x": (0, 1)}
FORK = multiprocessing.get_context("fork")


def bowl(x: float) -> float:
    return (x - 0.3) ** 2


def statuses(study: bo.Study) -> list[str]:
    return [trial.status for trial in study.trials]


@pytest.fixture
def ctrl_c() -> Iterator[None]:
    """A job that a shell runs in the background starts with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_the_same_call_continues(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    bo.maximize(lambda x: -bowl(x), LINE, trials=3, path=tmp_path / "s.toml")
    assert capsys.readouterr().err == ""
    study = bo.maximize(
        lambda x: -bowl(x), LINE, trials=9, path=tmp_path / "s.toml", progress_bar=True
    )
    assert "9/9" in capsys.readouterr().err
    assert statuses(study) == ["complete"] * 9
    assert study.best["x"] == pytest.approx(0.3, abs=0.1)
    assert study.best.cost is not None


def test_it_ends_when_nothing_is_left() -> None:
    assert len(bo.minimize(bowl, {"x": range(3)}, trials=10).trials) == 3


def test_it_ends_when_the_cost_budget_is_spent() -> None:
    study = bo.Study({"x": (0, 1)}, cost_budget=1000)
    study.add({"x": 0.5}, 1, cost=999.99)

    def slow(x: float) -> float:
        time.sleep(0.02)
        return x

    with pytest.warns(UserWarning, match="cost_budget"):
        study.optimize(slow)
    assert statuses(study) == ["complete"] * 2
    with pytest.raises(bo.Error, match="give `trials`"):
        bo.minimize(bowl, {"x": (0, 1)})


def test_several_objectives_in_one_call() -> None:
    study = bo.maximize(lambda x: (x, 1 - x), {"x": (0, 1)}, 4, objectives=["a", "b"])
    assert [each["goal"] for each in study.settings["objectives"]] == ["maximize"] * 2
    assert len(study.front) == 4


def test_only_a_caught_exception_blames_the_point() -> None:
    answers = iter([1, 0, 1, 0])

    def fragile(x: float) -> float:
        return x / next(answers)

    with pytest.raises(ZeroDivisionError) as raised:
        bo.minimize(fragile, LINE, trials=3)
    study = vars(raised.value)["study"]
    study.optimize(fragile, 3, catch=ZeroDivisionError)
    assert statuses(study) == ["complete", "cancelled", "complete", "failed"]
    assert study.trials[3].reason.startswith("ZeroDivisionError")


def test_trials_that_share_a_setting_run_together() -> None:
    together = threading.Barrier(2, timeout=120)
    space = {"x": (0, 1), "heat": bo.real(0, 1, per_batch=True)}
    study = bo.minimize(lambda x, heat: x + 0 * together.wait(), space, trials=4, workers=2)
    heats = [trial["heat"] for trial in study.trials]
    assert heats[::2] == heats[1::2]


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_in_the_function_keeps_the_results() -> None:
    calls: list[float] = []

    def interrupted(x: float) -> float:
        calls.append(x)
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return x

    with pytest.warns(UserWarning, match="interrupted"):
        study = bo.minimize(interrupted, LINE, trials=5)
    assert statuses(study) == ["complete", "complete", "cancelled"]


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_ends_a_long_ask_and_leaves_nothing_pending(tmp_path: Path) -> None:
    study = bo.minimize(bowl, LINE, trials=1, path=tmp_path / "s.toml")
    with open(tmp_path / "s.work" / "lock") as lock:
        # The ask cannot end while this is held, and the timer runs only if it lets go of the GIL.
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            study.ask()
    assert study.pending == []
    assert study.best.id == 0


def test_a_result_that_comes_after_an_error_is_kept() -> None:
    study, started, may_end = bo.Study(LINE), threading.Barrier(2, timeout=120), threading.Event()

    def uneven(x: float) -> float:
        if started.wait():
            raise KeyError
        may_end.wait(120)
        return x

    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(KeyError):
            study.optimize(uneven, 2, executor=threads, workers=2)
        may_end.set()
    assert sorted(statuses(study)) == ["cancelled", "complete"]


def test_a_forked_child_goes_on_as_its_parent_would() -> None:
    study = bo.minimize(bowl, LINE, trials=5)
    receiver, sender = FORK.Pipe(duplex=False)
    child = FORK.Process(target=lambda: sender.send(study.ask()), daemon=True)
    child.start()
    assert receiver.poll(120)
    assert receiver.recv() == study.ask()
    child.join()


def test_a_fork_while_another_thread_is_busy(tmp_path: Path) -> None:
    study = bo.Study(LINE, path=tmp_path / "s.toml")
    with ThreadPoolExecutor(1) as thread:
        busy = thread.submit(study.optimize, bowl, 6)
        for _ in range(3):
            child = FORK.Process(target=study.ask, daemon=True)
            child.start()
            child.join(120)
            assert child.exitcode == 0
        busy.result()
    assert sorted(statuses(study)) == ["complete"] * 6 + ["pending"] * 3


def die(x: float) -> float:
    os._exit(1)


def test_a_broken_process_pool_blames_no_point() -> None:
    study = bo.Study(LINE)
    with ProcessPoolExecutor(2, mp_context=FORK) as pool:
        with pytest.raises(errors.InvalidError, match="workers"):
            study.optimize(bowl, 3, executor=pool)
        study.optimize(bowl, 3, executor=pool, workers=2)
        with pytest.raises(BrokenExecutor):
            study.optimize(die, 4, executor=pool, workers=2, catch=Exception)
    assert statuses(study) == ["complete"] * 3 + ["cancelled"]


def test_a_dask_worker_is_killed_midway(tmp_path: Path) -> None:
    def mortal(x: float) -> float:
        for call in range(3):
            try:
                (tmp_path / f"call{call}").touch(exist_ok=False)
            except FileExistsError:
                continue
            if call == 2:
                os.kill(os.getpid(), signal.SIGKILL)
            break
        return (x - 0.3) ** 2

    local: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **local)
    with cluster, Client(cluster) as client:
        study = bo.minimize(mortal, LINE, trials=6, executor=client.get_executor(), workers=2)
    assert (tmp_path / "call2").exists()
    assert statuses(study) == ["complete"] * 6
    assert all(trial.value == bowl(trial["x"]) for trial in study.trials)
