"""Child agents and events."""

import psutil
import pytest

from tests.harness import wait_for, write_agent

CHILD = """
    agent = Agent("child", entry="work")

    class Job(BaseModel):
        value: int = 0
        hold: str | None = None

    @agent.step(terminal=True, can_fail=True)
    def work(job: Job, ctx):
        print(os.getpid())
        while job.hold and not Path(job.hold).exists():
            time.sleep(0.01)
        return fail("negative") if job.value < 0 else terminate(job.value * 2)
"""
RUNS_CHILD = """
    agent = Agent("NAME", entry="call")

    @agent.step(terminal=True)
    async def call(arguments, ctx):
        return terminate(await ctx.agents.run(**arguments))
"""
LAUNCHES_CHILD = """
    agent = Agent("NAME", entry="call")

    @agent.step(pause=Pause(RUN_FINISHED, resume="collect"), can_fail=True)
    async def call(arguments, ctx):
        try:
            handle = await ctx.agents.launch(arguments["name"], arguments.get("input"))
        except AgentDispatchError as error:
            return fail(error.code)
        if arguments.get("dawdle"):
            await ctx.agents.run("child")
        return pause_until_signal(handle)

    @agent.step(terminal=True)
    def collect(result: RunResult, ctx):
        return terminate([result.status, result.output])
"""
LISTENER = """
    agent = Agent("NAME", entry="hear", triggers=[on_event("TYPE")])

    class Event(BaseModel):
        n: int

    @agent.step(terminal=True)
    def hear(event: Event, ctx):
        return terminate(event.n)
"""


@pytest.fixture(scope="module", autouse=True)
def child(studio):
    return write_agent(studio.root / "child", CHILD)


def test_run_gives_every_outcome_as_data(studio, agent, tmp_path):
    parent = agent(RUNS_CHILD)

    def outcome(**arguments):
        return studio.run(parent, {"name": "child", **arguments})["output"]

    assert outcome(input={"value": 2})["output"] == 4
    assert outcome(input={"value": -1})["error"] == {"code": "failed", "message": "negative"}
    for refused in (outcome(name="nobody"), outcome(input={"valeu": 1})):
        assert (refused["status"], refused["run_id"]) == ("rejected", None)
    late = outcome(input={"value": 1, "hold": str(tmp_path / "go")}, timeout=0.05)
    (tmp_path / "go").touch()
    assert (late["status"], studio.wait_for_run(late["run_id"])["output"]) == ("timeout", 2)


def test_one_idempotency_key_is_one_child_across_runs(studio, agent):
    parent = agent(RUNS_CHILD)
    children = [
        studio.run(parent, {"name": "child", "idempotency_key": key})["output"]["run_id"] for key in "aab"
    ]
    assert children[0] == children[1] != children[2]


@pytest.mark.parametrize("dawdle", [False, True])
def test_a_pause_on_a_launched_child_resumes_with_its_result(studio, agent, dawdle):
    run = studio.run(agent(LAUNCHES_CHILD), {"name": "child", "input": {"value": 4}, "dawdle": dawdle})
    assert studio.wait_for_run(run["id"])["output"] == ["completed", 8]


def test_a_refused_launch_raises(studio, agent):
    assert studio.run(agent(LAUNCHES_CHILD), {"name": "nobody"})["error"]["message"] == "not_found"


def test_a_retry_reuses_its_children_and_events(studio, agent):
    listener = agent(LISTENER.replace("TYPE", "retried"), "hears_retried")
    run = studio.run(
        agent("""
        agent = Agent("NAME", entry="call")

        @agent.step(terminal=True)
        async def call(_, ctx):
            results = await asyncio.gather(ctx.agents.run("child"), ctx.agents.run("child"))
            await ctx.events.emit("retried", {"n": 1})
            if ctx.attempts == 0:
                raise OSError("after the calls")
            return terminate(len({each.run_id for each in results}))
    """)
    )
    assert run["output"] == 2
    assert [each["agent"] for each in run["children"]] == ["child", "child", listener.name]
    assert [[call["reused"] for call in each["calls"]] for each in run["attempts"]] == [
        [False] * 3,
        [True] * 3,
    ]


def test_cancelling_a_parent_ends_its_childs_process(studio, agent, tmp_path):
    parent = studio.run(
        agent(RUNS_CHILD), {"name": "child", "input": {"hold": str(tmp_path / "never")}}, wait=False
    )
    child_id = wait_for(lambda: studio.get_run(parent["id"])["children"])[0]["id"]
    [line] = wait_for(
        lambda: [line for each in studio.get_run(child_id)["attempts"] for line in each["logs"]]
    )
    assert studio.call("POST", f"/api/runs/{parent['id']}/cancel")["status"] == "cancelled"
    child = studio.get_run(child_id)
    assert (child["status"], child["attempts"][0]["logs"]) == ("cancelled", [line])
    wait_for(lambda: not psutil.pid_exists(int(line["message"])), "the worker's end")


def test_more_parents_than_workers_three_deep_all_finish(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="descend")

        @agent.step(terminal=True)
        async def descend(depth, ctx):
            if depth == 3:
                return terminate(1)
            width = 270 if depth == 0 else 1
            results = await asyncio.gather(*(ctx.agents.run("NAME", depth + 1) for _ in range(width)))
            return terminate(sum(each.output for each in results))
    """)
    assert studio.run(folder, 0)["output"] == 270


def test_agents_that_start_each_other_stop_at_the_depth_limit(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="echo", triggers=[on_event("echo")])

        @agent.step(terminal=True)
        async def echo(_, ctx):
            await ctx.events.emit("echo")
            return terminate()
    """)
    studio.run(folder)
    [last] = wait_for(lambda: studio.call("GET", "/api/runs", agent=str(folder), status="failed"))
    assert studio.get_run(last["id"])["error"]["code"] == "run_limit"
    assert len(studio.call("GET", "/api/runs", agent=str(folder))) == 17


def test_an_event_starts_each_listener_once_per_id(studio, agent):
    for name in ("one", "two"):
        agent(LISTENER.replace("TYPE", "order.placed"), name)

    def emit(**event):
        return studio.call(
            "POST", "/api/events", **{"type": "order.placed", "payload": {"n": 5, "extra": 1}, **event}
        )

    first = emit(id="e1")
    assert [studio.wait_for_run(each)["output"] for each in first["runs"]] == [5, 5]
    assert emit(id="e1") == {**first, "outcome": "duplicate"}
    assert emit(type="nobody.listens") == {"outcome": "unmatched", "runs": [], "unreadable": []}
    refused = studio.wait_for_run(emit(payload={})["runs"][0])
    assert "n: Field required" in refused["error"]["message"]
