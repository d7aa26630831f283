"""The first map of a large project, against parsing all of it."""

import ast
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.measure import Bench, milliseconds, require
from bench.results import Comparison
from bench.servers import studio
from bench.sources import write_project

AGENTS, FILES = 300, 5_000


def cold_map(bench: Bench) -> Iterator[Comparison]:
    root = write_project(bench.folder(), AGENTS, FILES)
    files = list(root.rglob("*.py"))
    empty, whole, parsing = [], [], []
    for _ in bench.repeat(3):
        with studio(bench.folder()) as server:  # A new home and process, so that no scan is remembered.
            server.run()
            empty.append(milliseconds(server.map_new_project, bench.folder(), 0))
            whole.append(milliseconds(server.map_new_project, root, AGENTS))
        parsing.append(milliseconds(_parse, files))
    start_up = median(empty)
    require(start_up < min(whole), "An empty project took longer than a large one. The machine is too busy.")
    ours = [each - start_up for each in whole]
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    note = f"{megabytes:.0f} MB of Python; an empty project's {start_up:.0f} ms is taken off."
    yield Comparison("Cold map", "ms", ours, "ast.parse", parsing, 4, 10, note)


def _parse(files: list[Path]) -> None:
    for file in files:
        ast.parse(file.read_bytes())
