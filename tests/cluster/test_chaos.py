"""Three servers under load, while they and their database are killed and frozen."""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.support import ENDED
from tests.harness import wait_for

SERVERS = 3
ORDERS = 600
TAKEOVER_SECONDS = 30
OUTAGE_SECONDS = 12  # Longer than any server may be silent.

ORDER = """
    agent = Agent("order", entry="take")

    @agent.step(next=["price"])
    def take(number: int, ctx):
        effect(ctx, "take")
        Path("number").write_text(str(number))
        return goto("price", number)

    @agent.step(pause=Pause("approved", resume="ship"))
    async def price(number: int, ctx):
        ctx.shared["price"] = (await ctx.agents.run("double", number)).output
        effect(ctx, "price")
        return pause_until_signal("approved")

    @agent.step(terminal=True)
    def ship(answer: str, ctx):
        effect(ctx, "ship")
        return terminate([int(Path("number").read_text()), ctx.shared["price"], answer])
"""
DOUBLE = """
    agent = Agent("double", entry="double")

    @agent.step(terminal=True)
    def double(number: int, ctx):
        effect(ctx, "double")
        time.sleep(0.02)
        return terminate(number * 2)
"""
CLOCK = """
    agent = Agent("clock", entry="tick", triggers=[on_schedule("* * * * *")])

    @agent.step(terminal=True)
    def tick(_: None, ctx):
        effect(ctx, "tick")
        return terminate()
"""


class Customers:
    """They place orders for as long as the trouble lasts, and approve each one that waits."""

    def __init__(self, cluster):
        self.orders = {}
        self.is_calm = threading.Event()
        self.have_left = threading.Event()
        self._cluster = cluster
        self._numbers = itertools.count()

    def order(self):
        while not self.have_left.is_set() and not (self.is_calm.wait(0.2) and len(self.orders) >= ORDERS):
            number = next(self._numbers)
            self.orders[self._cluster.start_run("order", number, idempotency_key=str(number))] = number

    def approve(self):
        while not self.have_left.wait(0.1):
            for waiting in self._cluster.call("GET", "/api/waiting"):
                signal = {"name": "approved", "correlation_id": waiting["run"]["id"], "payload": "yes"}
                self._cluster.call("POST", "/api/signals", **signal)

    def wait_for_more(self):
        wanted = len(self.orders) + 40
        wait_for(lambda: len(self.orders) >= wanted, "more orders", 120)


def seconds_to_take_over(cluster, strike):
    """From a blow to the server that has a run, until that run's step begins again."""
    run_id, victim, gate = cluster.start_gated()
    struck_at = time.monotonic()
    strike(victim)
    wait_for(lambda: len(cluster.effects(run_id)) > 1, "a takeover", 90)
    seconds = time.monotonic() - struck_at
    gate.touch()
    assert cluster.wait_for_run(run_id)["status"] == "completed"
    return victim, seconds


def crash_database(cluster, postgres):
    run_id, server, gate = cluster.start_gated()
    postgres.crash()
    back_at = time.monotonic() + OUTAGE_SECONDS
    wait_for(lambda: cluster.request(server, "GET", "/healthz").status_code == 503, "a failing /healthz")
    wait_for(lambda: time.monotonic() > back_at, "the end of the outage")
    postgres.start()
    return run_id, gate


def all_runs(cluster):
    found = page = cluster.call("GET", "/api/runs", limit=200)
    while page:
        found = found + (page := cluster.call("GET", "/api/runs", limit=200, before=page[-1]["id"]))
    return found


def is_idle(cluster):
    statuses = ("paused", "queued", "running")
    if any(cluster.call("GET", "/api/runs", status=status, limit=1) for status in statuses):
        return None
    runs = all_runs(cluster)
    return all(run["status"] in ENDED for run in runs) and runs


@pytest.mark.timeout(900)
def test_every_run_ends_and_no_committed_step_repeats(cluster, postgres):
    for name, source in (("double", DOUBLE), ("order", ORDER), ("clock", CLOCK)):
        cluster.deploy(name, source)
    first_minute = int(time.time() // 60) + 1
    customers, takeovers = Customers(cluster), {}
    with ThreadPoolExecutor(8) as threads:
        try:
            ordering = [threads.submit(customers.order) for _ in range(4)]
            approving = threads.submit(customers.approve)

            customers.wait_for_more()
            _, takeovers["kill and restart"] = seconds_to_take_over(cluster, lambda s: (s.kill(), s.start()))

            customers.wait_for_more()
            frozen, takeovers["freeze"] = seconds_to_take_over(cluster, lambda server: server.freeze())
            frozen.thaw()

            customers.wait_for_more()
            bystander, gate = crash_database(cluster, postgres)
            for _ in range(3):
                customers.wait_for_more()
            gate.touch()
            attempts = cluster.wait_for_run(bystander)["attempts"]
            assert [each["status"] for each in attempts] == ["completed", "completed"]

            _, takeovers["kill for good"] = seconds_to_take_over(cluster, lambda server: server.kill())
            customers.is_calm.set()
            for each in ordering:
                each.result()
            wait_for(lambda: len(cluster.call("GET", "/api/runs", agent="clock")) > 1, "two ticks", 150)
            last_minute = int((time.time() - 5) // 60)
            runs = wait_for(lambda: approving.done() or is_idle(cluster), "every run to end", 300)
        finally:
            customers.have_left.set()
    approving.result()

    assert max(takeovers.values()) < TAKEOVER_SECONDS, takeovers
    assert {run["status"] for run in runs} == {"completed"}
    assert {run["id"] for run in runs if run["agent"] == "order"} == set(customers.orders)
    assert sorted(run["parent"] for run in runs if run["agent"] == "double") == sorted(customers.orders)
    assert len(runs) > 1_000

    ticks = Counter(int(run["created_at"] // 60) for run in runs if run["agent"] == "clock")
    assert set(ticks.values()) == {1}
    assert set(ticks) >= set(range(first_minute, last_minute + 1))

    effects = Counter((run_id, step) for run_id, step, *_ in cluster.effects())
    interruptions = 0
    for run in (cluster.call("GET", f"/api/runs/{each['id']}") for each in runs):
        if run["agent"] == "order":
            assert run["output"] == [number := customers.orders[run["id"]], number * 2, "yes"]
        for step in {attempt["step"] for attempt in run["attempts"]}:
            *cut_off, last = [attempt["status"] for attempt in run["attempts"] if attempt["step"] == step]
            assert (set(cut_off) - {"interrupted"}, last) == (set(), "completed"), run
            # Only an attempt that was cut off before its commit may have had its effect as well.
            assert 1 <= effects[run["id"], step] <= 1 + len(cut_off), run
            interruptions += len(cut_off)

    shares = Counter(server for _, _, server, _ in cluster.effects())
    assert min(shares[server.scratch.name] for server in cluster.servers) > 50
    seconds = {name: round(each, 1) for name, each in takeovers.items()}
    print(f"\n{len(runs)} runs, {len(ticks)} ticks, {interruptions} attempts cut off; takeovers: {seconds}")
