"""Starting, opening and saving the library's study.

The library reads pools from files, so a data frame is held as the text of a CSV file.
"""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ._json import Json, decode, encode
from ._native import Engine, after_fork, before_fork
from .errors import FileError, InvalidError

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=before_fork,
        after_in_parent=lambda: after_fork(in_child=False),
        after_in_child=lambda: after_fork(in_child=True),
    )


def as_csv(frame: Any) -> bytes | None:
    """Returns a data frame as CSV, and `None` for anything else."""
    return frame.to_csv(index=False).encode() if hasattr(frame, "to_csv") else None


@dataclass(frozen=True)
class Home:
    """A study in memory, or in the folder of `path`."""

    engine: Engine
    path: Path | None = None
    frame: bytes | None = None

    @classmethod
    def start(cls, settings: Json) -> Self:
        """A study in memory, with no trials."""
        frame = None
        if (pool := settings.get("pool")) is not None:
            pool = dict(pool) if isinstance(pool, Mapping) else {"path": pool}
            settings, frame = {**settings, "pool": pool}, as_csv(pool.get("path"))
        with _frame_on_disk(settings, frame) as settings:
            return cls(Engine.start(encode(settings)), frame=frame)

    @classmethod
    def resume(cls, state: Json, frame: bytes | None = None) -> Self:
        """A study in memory that goes on from a state."""
        with _frame_on_disk(state.get("study", {}), frame) as settings:
            return cls(Engine.resume(encode({**state, "study": settings})), frame=frame)

    @classmethod
    def open(cls, path: Path) -> Self:
        """The study of a study file."""
        return cls(Engine.open(path), path)

    def settings(self) -> Json:
        """The fields of its study file."""
        settings: Json = decode(self.engine.describe())["settings"]
        return settings

    def save(self, path: Path) -> None:
        """Makes a new study file, with these trials."""
        if path.exists():
            raise FileError(f"{path}: it already exists")
        path.parent.mkdir(parents=True, exist_ok=True)
        settings = self.settings()
        if self.frame is not None:
            pool = _pool_beside(path)
            if pool.exists() and pool.read_bytes() != self.frame:
                raise FileError(f"{pool}: it already exists, and has other rows")
            pool.write_bytes(self.frame)
            settings["pool"]["path"] = pool.name
        self.engine.save(path, encode(settings))

    def kept_at(self, path: Path) -> Self:
        """The study at `path`, which is made if need be, and must have these settings."""
        if not path.exists():
            self.save(path)
            return self.open(path)
        kept = self.open(path)
        ours, theirs = self.settings(), kept.settings()
        pool = _pool_beside(path)
        if self.frame is not None and pool.exists() and pool.read_bytes() == self.frame:
            ours["pool"]["path"] = str(pool)
        if differing := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
            raise InvalidError(
                f"{path} differs in {', '.join(differing)}: edit that file, open it with no "
                "settings, or choose another path"
            )
        return kept

    def __reduce__(self) -> tuple[Any, ...]:
        if self.path:
            return Home.open, (self.path,)
        state = decode(self.engine.perform(encode({"op": "state"})))["state"]
        return Home.resume, (state, self.frame)


def _pool_beside(path: Path) -> Path:
    return path.with_suffix(".pool.csv")


@contextmanager
def _frame_on_disk(settings: Json, frame: bytes | None) -> Iterator[Json]:
    if frame is None:
        yield settings
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pool.csv")
        path.write_bytes(frame)
        yield {**settings, "pool": {**settings["pool"], "path": path}}
