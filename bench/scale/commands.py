"""The command line's wall time, from process start to exit."""

import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

from bench.measure import Bench, require
from bench.process import running
from bench.results import Case
from bench.servers import INPUT, studio
from bench.sources import LAST, STEPS, write_project
from tests.harness import STUDIO, environment

COMMANDS: dict[str, tuple[list[str], Callable[[Any], bool]]] = {
    "map": (["."], lambda found: "chain" in [agent["name"] for agent in found["agents"]]),
    "check": (["chain"], lambda checked: checked["ok"] and len(checked["agents"]) == 1),
    "run": (
        ["chain", "--input", json.dumps(INPUT)],
        lambda run: run["output"] == {"count": STEPS, "step": LAST},
    ),
}


def wall_time(bench: Bench) -> Iterator[Case]:
    figures: dict[str, dict[str, float]] = {}

    def measure(scratch: Path, setting: str, size: str) -> None:
        for name in COMMANDS:
            _time(scratch, name)  # Untimed, to fill the caches.
            samples = [_time(scratch, name) for _ in bench.repeat(5)]
            figures.setdefault(f"`studio {name}`, {setting}", {})[size] = median(samples)

    for agents in (5, 50):
        scratch = bench.folder()
        write_project(scratch / "project", agents - 1)
        with studio(scratch) as server:
            server.run()
            measure(scratch, "with a Studio", f"{agents} agents")
        measure(scratch, "alone", f"{agents} agents")
    for name, by_size in sorted(figures.items()):
        yield Case(name, "ms", by_size)


def _time(scratch: Path, name: str) -> float:
    arguments, is_right = COMMANDS[name]
    command, log = [*STUDIO, name, *arguments, "--json"], scratch / "output"
    with running(f"studio {name}", command, scratch / "project", environment(scratch), log) as process:
        status = process.await_exit()
        seconds = time.perf_counter() - process.began
        require(status == 0, f"studio {name} exited with status {status}.")
        require(is_right(json.loads(log.read_text())), f"studio {name} printed the wrong result.")
    return seconds * 1000
