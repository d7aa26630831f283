"""An agent's concurrency limit: on one server with SQLite, and across two with PostgreSQL."""

from itertools import accumulate

import pytest

from tests import harness
from tests.cluster.support import GATED, Cluster
from tests.harness import wait_for

COUNTED = """
    agent = Agent("counted", entry="work")

    @agent.step(terminal=True)
    def work(_: None, ctx):
        effect(ctx, "+1")
        time.sleep(0.05)
        effect(ctx, "-1")
        return terminate()
"""
PAUSING = """
    agent = Agent("pausing", entry="ask")

    @agent.step(pause=Pause("go", resume="work"))
    def ask(_: None, ctx):
        return pause_until_signal("go")

    @agent.step(terminal=True)
    def work(gate: str, ctx):
        while not Path(gate).exists():
            time.sleep(0.02)
        return terminate()
"""
TREE = """
    agent = Agent("tree", entry="count")

    @agent.step(terminal=True)
    async def count(depth: int, ctx):
        branches = [ctx.agents.run("tree", depth - 1) for _ in range(2 if depth else 0)]
        return terminate(1 + sum(each.output for each in await asyncio.gather(*branches)))
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("limits")
    url = harness.postgres.database_for(scratch / "cloud") if harness.postgres else ""
    with Cluster(scratch, url, 2 if url else 1).running() as cluster:
        for name, source in (("gated", GATED), ("counted", COUNTED), ("pausing", PAUSING), ("tree", TREE)):
            cluster.deploy(name, source)
        yield cluster
    assert not any("Traceback" in server.log() for server in cluster.servers)


def limit(cluster, agent, limit):
    cluster.call("PUT", "/api/deployments/concurrency", agent=agent, limit=limit)


def statuses(cluster, run_ids):
    return [cluster.call("GET", f"/api/runs/{each}")["status"] for each in run_ids]


@pytest.mark.parametrize("most", [1, 3])
def test_no_more_runs_go_at_once_than_the_limit_and_the_oldest_go_first(cluster, most):
    limit(cluster, "counted", most)
    started = [cluster.start_run("counted") for _ in range(20)]
    assert {cluster.wait_for_run(each)["status"] for each in started} == {"completed"}
    effects = [each for each in cluster.effects() if each[0] in started]
    assert max(accumulate(int(each[1]) for each in effects)) <= most
    assert most > 1 or [each[0] for each in effects[::2]] == started


def test_a_cancel_or_a_higher_limit_lets_held_runs_go(cluster):
    limit(cluster, "gated", 1)
    gate = cluster.scratch / "held-gate"
    started = [cluster.start_run("gated", str(gate)) for _ in range(5)]

    def settle_at(*wanted):
        wait_for(lambda: statuses(cluster, started) == list(wanted), wanted)

    settle_at("running", "queued", "queued", "queued", "queued")
    for each in (started[1], started[0]):
        cluster.call("POST", f"/api/runs/{each}/cancel")
    settle_at("cancelled", "cancelled", "running", "queued", "queued")
    limit(cluster, "gated", 2)
    settle_at("cancelled", "cancelled", "running", "running", "queued")
    limit(cluster, "gated", None)
    settle_at("cancelled", "cancelled", "running", "running", "running")
    gate.touch()
    settle_at("cancelled", "cancelled", "completed", "completed", "completed")


def test_a_paused_run_has_no_place_and_waits_for_one_to_resume(cluster):
    limit(cluster, "pausing", 1)
    started = [cluster.start_run("pausing") for _ in range(3)]
    wait_for(lambda: statuses(cluster, started) == ["paused"] * 3)
    for each in started:
        cluster.call("POST", f"/api/runs/{each}/answer", payload=str(gate := cluster.scratch / "resume-gate"))
    wait_for(lambda: statuses(cluster, started) == ["running", "queued", "queued"])
    gate.touch()
    wait_for(lambda: statuses(cluster, started) == ["completed"] * 3)


@pytest.mark.parametrize("most", [1, 2])
def test_an_agent_that_awaits_itself_ends(cluster, most):
    limit(cluster, "tree", most)
    started = [cluster.start_run("tree", 2) for _ in range(3)]
    assert [cluster.wait_for_run(each)["output"] for each in started] == [7, 7, 7]


def test_held_runs_outlive_their_server_and_keep_to_the_limit(cluster):
    limit(cluster, "gated", 1)
    first, server, gate = cluster.start_gated()
    held = [cluster.start_run("gated", str(gate), on=server) for _ in range(2)]
    server.kill()
    server.start()
    wait_for(lambda: len(cluster.effects(first)) == 2, "a takeover")
    assert statuses(cluster, held) == ["queued", "queued"]
    gate.touch()
    assert {cluster.wait_for_run(each)["status"] for each in held} == {"completed"}
