"""Start, save, run: the rows against `langgraph dev`. One server is up at a time."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import median

from bench.measure import Bench, milliseconds
from bench.results import Comparison
from bench.servers import IN_FLIGHT, Server, langgraph, studio

Launch = Callable[[Path], AbstractContextManager[Server]]

PEER = "langgraph dev"
# Lighter, but it no longer follows saves, as the Studio always does.
UNWATCHED_PEER = "langgraph dev --no-reload"
unwatched = partial(langgraph, reload=False)

IDLE_SECONDS = 3


def start(bench: Bench) -> Iterator[Comparison]:
    def sample(launch: Launch, scratch: Path) -> float:
        with launch(scratch) as server:
            return server.start_milliseconds

    def used(launch: Launch) -> list[float]:
        with launch(scratch := bench.folder()) as server:
            server.run()
        return [sample(launch, scratch) for _ in bench.repeat(5)]

    def fresh(launch: Launch) -> list[float]:
        return [sample(launch, bench.folder()) for _ in bench.repeat(3)]

    ours = used(studio)  # Used homes come first: their untimed start fills the file cache.
    yield Comparison("Start, used home", "ms", ours, PEER, used(langgraph), 3, 10)
    yield Comparison("Start, used home", "ms", ours, UNWATCHED_PEER, used(unwatched), 3, 10)
    yield Comparison("Start, fresh home", "ms", fresh(studio), PEER, fresh(langgraph), 3, 10)


def save_to_graph(bench: Bench) -> Iterator[Comparison]:
    def samples(launch: Launch) -> list[float]:
        with launch(bench.folder()) as server:
            server.run()
            return [milliseconds(server.save_to_graph, f"saved_{turn}") for turn in bench.paced(7)]

    yield Comparison("Save to graph", "ms", samples(studio), PEER, samples(langgraph), 15, 30)


def run(bench: Bench) -> Iterator[Comparison]:
    def samples(launch: Launch) -> tuple[list[float], list[float]]:
        with launch(bench.folder()) as server:
            for _ in range(3):
                server.run()
            in_a_row = [milliseconds(server.run) for _ in bench.repeat(11)]
            return in_a_row, [milliseconds(server.run) for _ in bench.paced(11)]

    note = "the peer's run waits 0.5 to 1 s in its queue, whose poll has no setting."
    ours, theirs = samples(studio), samples(unwatched)
    yield Comparison("Run, in a row", "ms", ours[0], UNWATCHED_PEER, theirs[0], 30, 90)
    yield Comparison("Run, after a rest", "ms", ours[1], UNWATCHED_PEER, theirs[1], 30, 90, note)


def save_to_result(bench: Bench) -> Iterator[Comparison]:
    def samples(launch: Launch) -> list[float]:
        with launch(bench.folder()) as server:
            server.run()
            return [milliseconds(server.save_to_result, f"saved_{turn}") for turn in bench.paced(7)]

    yield Comparison("Save to result", "ms", samples(studio), PEER, samples(langgraph), 10, 40)


def throughput(bench: Bench) -> Iterator[Comparison]:
    def samples(launch: Launch) -> list[float]:
        with launch(bench.folder()) as server:
            server.runs_per_second(IN_FLIGHT)
            # Three rounds a sample, so that the peer's wait for its first poll counts for little.
            return [server.runs_per_second(3 * IN_FLIGHT) for _ in bench.repeat(3)]

    ours = samples(studio)
    # More jobs are not always faster for steps that never wait, so the peer is given its best.
    peer = {jobs: samples(partial(unwatched, jobs=jobs)) for jobs in (10, IN_FLIGHT)}
    tried = ", ".join(f"{median(rates):.0f} runs/s with {jobs} jobs" for jobs, rates in peer.items())
    best, note = max(peer.values(), key=median), f"the peer reached {tried}."
    yield Comparison("Throughput", "runs/s", ours, UNWATCHED_PEER, best, 1.5, 2.5, note)


def memory(bench: Bench) -> Iterator[Comparison]:
    def sample(launch: Launch) -> float:
        with launch(bench.folder()) as server:
            server.run()
            time.sleep(IDLE_SECONDS)
            return server.process.megabytes()

    def samples(launch: Launch) -> list[float]:
        return [sample(launch) for _ in bench.repeat(3)]

    ours = samples(studio)
    yield Comparison("Memory", "MB", ours, PEER, samples(langgraph), 1, 2)
    yield Comparison("Memory", "MB", ours, UNWATCHED_PEER, samples(unwatched), 1, 2)
