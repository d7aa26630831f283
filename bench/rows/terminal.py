"""The rows against terminado. The terminals take turns, so that a change in load meets them all."""

from collections.abc import Iterator
from statistics import median

from bench.measure import Bench
from bench.results import Comparison
from bench.servers import studio
from bench.terminals import BareTerminal, Flood, StudioTerminal, TerminadoTerminal, Terminal, terminado

KEYS = 500


def key_echo(bench: Bench) -> Iterator[Comparison]:
    def sample(terminal: Terminal) -> float:
        with terminal:
            terminal.start_cat()
            return median(terminal.echo() for _ in range(KEYS))

    ours, peer = [], []
    with studio(bench.folder()) as server, terminado(bench.folder()) as client:
        server.run()  # Waits out the loading of the runtime, which follows a start.
        for _ in bench.repeat(9):
            ours.append(sample(StudioTerminal(server.client, server.new_terminal())))
            peer.append(sample(TerminadoTerminal(client)))
    yield Comparison("Key echo", "ms", ours, "terminado", peer, 1, 3)


def flood(bench: Bench) -> Iterator[Comparison]:
    text = Flood.write(bench.folder(), 50)

    def sample(terminal: Terminal) -> float:
        with terminal:
            return terminal.flood(text)

    ours, peer, bare = [], [], []
    with studio(bench.folder()) as server, terminado(bench.folder()) as client:
        server.run()
        for _ in bench.repeat(5):
            ours.append(sample(StudioTerminal(server.client, server.new_terminal())))
            peer.append(sample(TerminadoTerminal(client)))
            bare.append(sample(BareTerminal(bench.folder())))
    yield Comparison("Flood", "MB/s", ours, "terminado", peer, must=1)
    yield Comparison("Flood", "MB/s", ours, "a bare PTY", bare, goal=0.9)
