"""Clocks, samples, and the one way in which a measurement fails."""

import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 120


class BenchError(Exception):
    """No figure can be given."""


@dataclass(frozen=True)
class Bench:
    """What every row is handed."""

    scratch: Path
    samples: int | None

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def repeat(self, usual: int) -> range:
        return range(self.samples or usual)

    def paced(self, usual: int) -> Iterator[int]:
        """Rests 0.5 to 1 s before each sample, so that samples meet every phase of a server's polling."""
        turns = self.repeat(usual)
        for turn in turns:
            time.sleep(0.5 + 0.5 * (turn + 0.5) / len(turns))
            yield turn


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise BenchError(complaint)


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - began) * 1000


def poll(condition: Callable[[], object], what: str) -> None:
    """Rests for 2% of the time so far: that bounds the error, and leaves a slow server its cores."""
    began = time.perf_counter()
    while not condition():
        waited = time.perf_counter() - began
        require(waited < PATIENCE, f"Waited {PATIENCE} s for {what}.")
        time.sleep(max(0.0005, waited * 0.02))
