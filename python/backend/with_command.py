"""maturin's build backend, with the `bayesopt` program added to the wheel.

maturin packs a module or a program, not both. A Python script could not stand in for the program,
because `bayesopt run` starts its own executable once for each trial.

The setting `cargo-args` replaces `--release` in both builds.
"""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import maturin
from maturin import build_sdist

__all__ = ["build_editable", "build_sdist", "build_wheel"]

Settings = dict[str, str]
# maturin packs this folder if it is there.
_DATA = Path("bayesopt._native.data")


def _build_program(arguments: list[str]) -> Path:
    manifest = maturin.get_config().get("manifest-path", "Cargo.toml")
    # With both packages named, the two builds have the same features and share their work.
    command = ["cargo", "build", "--manifest-path", manifest, "--bin", "bayesopt"]
    command += ["--package", "bayesopt", "--package", "bayesopt-python"]
    command += ["--message-format", "json-render-diagnostics", *arguments]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    return Path(next(each["executable"] for each in messages if each.get("executable")))


def _build(
    hook: Callable[..., str],
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    arguments = shlex.split((config_settings or {}).get("cargo-args", "--profile release"))
    settings = {"maturin.build-args": arguments + maturin.get_maturin_pep517_args(config_settings)}
    os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
    program = _build_program(arguments)
    (_DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, _DATA / "scripts")
        return hook(wheel_directory, settings, metadata_directory)
    finally:
        shutil.rmtree(_DATA)


build_wheel = partial(_build, maturin.build_wheel)
build_editable = partial(_build, maturin.build_editable)
