"""A save among many agents, seen as the web app sees it: an event, then the map."""

import contextlib
import json
import time
from collections.abc import Iterator
from statistics import median

from bench.measure import Bench, require
from bench.results import Case
from bench.servers import Studio, studio
from bench.sources import write_project
from bench.websocket import WebSocket


def save(bench: Bench) -> Iterator[Case]:
    announced, served = {}, {}
    for agents in (5, 50, 500):
        scratch = bench.folder()
        write_project(scratch / "project", agents - 1)  # The one that is saved makes up the number.
        with studio(scratch) as server:
            server.run()
            samples = [_save(server, f"saved_{turn}", agents) for turn in bench.paced(7)]
        size = f"{agents} agents"
        announced[size], served[size] = (median(each) for each in zip(*samples, strict=True))
    yield Case("Save, until the change is announced", "ms", announced, within=2)
    yield Case("Save, until the new map is fetched", "ms", served, within=2)


def _save(server: Studio, last: str, agents: int) -> tuple[float, float]:
    with contextlib.closing(WebSocket(server.client, "/ws/events")) as events:
        events.receive()  # The snapshot.
        began = time.perf_counter()
        server.file.write_text(server.source(last))
        body = b""
        while last.encode() not in body:  # The scanner may also report the file half written.
            while json.loads(events.receive())["type"] != "map":
                pass
            announced = time.perf_counter()
            body = server.client.fetch("GET", f"/api/projects/{server.project}/map")
        served = time.perf_counter()
    require(len(json.loads(body)["agents"]) == agents, f"The map does not have {agents} agents.")
    server.await_graph(last)
    return (announced - began) * 1000, (served - began) * 1000
