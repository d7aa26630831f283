"""Real servers on one PostgreSQL database, each with a home of its own."""

import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.harness import run_cli, wait_for, write_agent
from tests.production.support import Cloud

SECRET_KEY = "one-key-for-every-server"
ENDED = ("completed", "failed", "cancelled")
# Effects are lines in a file that no server knows of. A worker's HOME tells which server it belongs to.
EFFECT = """
    def effect(ctx, step):
        with open("EFFECTS", "a") as file:
            print(ctx.run_id, step, Path.home().parent.name, os.getpid(), file=file)
"""
GATED = """
    agent = Agent("gated", entry="wait")

    @agent.step(next=["after"])
    def wait(gate: str, ctx):
        effect(ctx, "wait")
        while not Path(gate).exists():
            time.sleep(0.02)
        return goto("after")

    @agent.step(terminal=True)
    def after(_: None, ctx):
        effect(ctx, "after")
        return terminate()
"""


class Server(Cloud):
    is_up = False
    process = None

    def start(self):
        super().start()
        self.is_up = True
        return self

    def stop(self):
        self.is_up = False
        super().stop()

    def kill(self):
        self.is_up = False
        self.process.kill()
        self.process.communicate()

    def freeze(self):
        self.is_up = False
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)
        self.is_up = True


class Cluster:
    def __init__(self, scratch, url, size):
        self.scratch, self.url = scratch, url
        self.servers = [self.new_server(f"server{number}") for number in range(size)]
        self._turns = itertools.count()
        self._gates = itertools.count()
        (scratch / "effects").touch()

    def new_server(self, name, key=SECRET_KEY):
        (self.scratch / name).mkdir()
        return Server(self.scratch / name, STUDIO_DATABASE_URL=self.url, STUDIO_SECRET_KEY=key)

    @contextmanager
    def running(self):
        """The servers start all at once, on a database that is empty."""
        try:
            with ThreadPoolExecutor() as threads:
                list(threads.map(Server.start, self.servers))
            key = self.servers[0].new_key()
            self.cli("login", self.servers[0].url, "--key", key)
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(headers=headers, timeout=20, trust_env=False, verify=False) as self.http:
                yield self
        finally:
            for server in self.servers:
                if server.process and server.process.returncode is None:
                    server.kill()

    def cli(self, *arguments):
        done = run_cli(self.scratch, *arguments)
        assert done.returncode == 0, done.stderr

    def deploy(self, name, source, **files):
        source = (EFFECT + source).replace("EFFECTS", str(self.scratch / "effects"))
        folder = write_agent(self.scratch / "project" / name, source)
        for file, text in files.items():
            (folder / file).write_text(text)
        self.cli("deploy", folder)

    def request(self, server, method, path, **arguments):
        where = "json" if method in ("POST", "PUT") else "params"
        return self.http.request(method, server.url + path, **{where: arguments})

    def call(self, method, path, on=None, **arguments):
        """As a client behind a balancer would: again, on the next server, until one answers."""

        def attempt():
            up = [server for server in self.servers if server.is_up]
            try:
                response = self.request(on or up[next(self._turns) % len(up)], method, path, **arguments)
            except httpx.TransportError:
                return None
            assert response.status_code in (200, 503), response.text
            return response.status_code == 200 and [response.json()]

        return wait_for(attempt, f"an answer to {path}", 120)[0]

    def start_run(self, agent, input=None, **more):
        return self.call("POST", "/api/runs", agent=agent, input=input, wait=False, **more)["id"]

    def wait_for_run(self, run_id, *statuses):
        def reached():
            return (run := self.call("GET", f"/api/runs/{run_id}"))["status"] in (statuses or ENDED) and run

        return wait_for(reached, f"{run_id} to be {statuses or 'ended'}", 90)

    def effects(self, run_id=None):
        """Each as its run, step, server and process."""
        lines = (self.scratch / "effects").read_text().split("\n")[:-1]
        return [line.split() for line in lines if run_id is None or line.startswith(run_id)]

    def server_of(self, effect):
        return next(server for server in self.servers if server.scratch.name == effect[2])

    def start_gated(self) -> tuple[str, Server, Path]:
        """A run that is inside a step, the server that has it, and the file that lets it go on."""
        gate = self.scratch / f"gate{next(self._gates)}"
        run_id = self.start_run("gated", str(gate), idempotency_key=gate.name)
        began = wait_for(lambda: self.effects(run_id), "the gated step", 90)
        return run_id, self.server_of(began[0]), gate
