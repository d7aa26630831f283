"""The Studio and `langgraph dev` behind one interface, so that a row has one method for both."""

import contextlib
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import peers, sources
from bench.client import Client
from bench.measure import poll, require
from bench.process import Process, free_port, running
from bench.sources import LAST, STEPS
from tests.harness import STUDIO, TOKEN, environment

IN_FLIGHT = 200
INPUT = {"count": 0}


class Server(ABC):
    """Serves the ten-step chain from `scratch`. A second server in one `scratch` finds a used home."""

    run_path: str
    run_body: dict[str, Any]
    start_milliseconds: float

    def __init__(self, process: Process, client: Client, file: Path) -> None:
        self.process, self.client, self.file = process, client, file

    @abstractmethod
    def source(self, last: str) -> str: ...

    @abstractmethod
    def served_steps(self) -> set[str]: ...

    @abstractmethod
    def output_of(self, answer: Any) -> Any: ...

    def await_graph(self, last: str) -> None:
        def is_served() -> bool:
            self.process.require_alive()
            with contextlib.suppress(ConnectionError):  # It is starting, or reloading.
                return self.served_steps() == set(sources.step_names(last))
            return False

        poll(is_served, f"{self.process.name} to serve the step {last}")

    def await_start(self) -> None:
        self.await_graph(LAST)
        self.start_milliseconds = (time.perf_counter() - self.process.began) * 1000

    def save_to_graph(self, last: str) -> None:
        self.file.write_text(self.source(last))
        self.await_graph(last)

    def save_to_result(self, last: str) -> None:
        self.save_to_graph(last)
        self.run(last)

    def run(self, last: str = LAST) -> None:
        self._verify(self.client.fetch("POST", self.run_path, self.run_body), last)

    def runs_per_second(self, count: int) -> float:
        began = time.perf_counter()
        answers = self.client.post_many(self.run_path, self.run_body, count, IN_FLIGHT)
        seconds = time.perf_counter() - began
        for answer in answers:
            self._verify(answer, LAST)
        return len(answers) / seconds

    def _verify(self, answer: bytes, last: str) -> None:
        is_right = self.output_of(json.loads(answer)) == {"count": STEPS, "step": last}
        require(is_right, f"{self.process.name} did not run {STEPS} steps up to {last}: {answer[:800]!r}")


class Studio(Server):
    run_path = "/api/runs"

    def __init__(self, process: Process, client: Client, file: Path) -> None:
        super().__init__(process, client, file)
        self.root = file.parents[1]
        self.run_body = {"agent": str(file.parent), "input": INPUT, "wait": True}
        self.project = ""

    def source(self, last: str) -> str:
        return sources.sdk_chain(last)

    def served_steps(self) -> set[str]:
        self.project = self.project or self.client.get("/api/state")["projects"][0]["id"]
        agents = self.client.get(f"/api/projects/{self.project}/map")["agents"]
        return {step["name"] for agent in agents if agent["name"] == "chain" for step in agent["steps"]}

    def output_of(self, answer: Any) -> Any:
        return answer["status"] == "completed" and len(answer["attempts"]) == STEPS and answer["output"]

    def save_to_result(self, last: str) -> None:
        """A run reads the files as they are, so there is no reload to wait for."""
        self.file.write_text(self.source(last))
        self.run(last)

    def map_new_project(self, root: Path, agents: int) -> None:
        project = self.client.post("/api/projects", {"root": str(root)})["id"]
        found = [len(agent["steps"]) for agent in self.client.get(f"/api/projects/{project}/map")["agents"]]
        require(found == [STEPS] * agents, f"The map has {len(found)} agents, not {agents} of {STEPS} steps.")

    def new_terminal(self) -> str:
        """The path of its WebSocket."""
        session = self.client.post("/api/sessions", {"project": self.project, "kind": "shell"})
        return f"/ws/terminal/{session['id']}"


class LangGraph(Server):
    """Its runs have no thread, the cheapest kind: unlike ours, they leave nothing stored."""

    run_path = "/runs/wait"

    def __init__(self, process: Process, client: Client, file: Path) -> None:
        super().__init__(process, client, file)
        self.run_body = {"assistant_id": "chain", "input": INPUT}

    def source(self, last: str) -> str:
        return sources.langgraph_chain(last)

    def served_steps(self) -> set[str]:
        nodes = self.client.get("/assistants/chain/graph")["nodes"]
        return {node["id"] for node in nodes} - {"__start__", "__end__"}

    def output_of(self, answer: Any) -> Any:
        return answer


def studio_client(port: int) -> Client:
    return Client(port, {"Authorization": f"Bearer {TOKEN}"})


@contextlib.contextmanager
def studio(scratch: Path) -> Iterator[Studio]:
    root, port = scratch / "project", free_port()
    file = sources.write(root / "chain" / "agent.py", sources.sdk_chain())
    command = [*STUDIO, root, "--no-open", "--port", port]
    with running("the Studio", command, scratch, environment(scratch), scratch / "log") as process:
        server = Studio(process, studio_client(port), file)
        server.await_start()
        yield server


@contextlib.contextmanager
def langgraph(scratch: Path, *, reload: bool = True, jobs: int = 10) -> Iterator[LangGraph]:
    root, port = scratch / "project", free_port()
    file = sources.write(root / "chain.py", sources.langgraph_chain())
    config = {"dependencies": ["."], "graphs": {"chain": "./chain.py:graph"}}
    sources.write(root / "langgraph.json", json.dumps(config))
    # --allow-blocking spares it a check on every call that could block.
    command = [peers.BIN / "langgraph", "dev", "--no-browser", "--allow-blocking", "--port", port]
    command += ["--n-jobs-per-worker", jobs, *([] if reload else ["--no-reload"])]
    env = environment(scratch, **peers.QUIET)
    with running("langgraph dev", command, root, env, scratch / "log") as process:
        server = LangGraph(process, Client(port), file)
        server.await_start()
        yield server
