"""Crashes, judged by effects outside the database."""

import subprocess

import psutil
import pytest

from tests.harness import STUDIO, Studio, environment, wait_for, write_agent

THREE_STEPS = """
    agent = Agent("three", entry="first")

    def effect(ctx, text):
        with Path(ctx.input, "effects").open("a") as file:
            print(text, ctx.idempotency_key, os.getpid(), file=file)

    @agent.step(next=["second"])
    def first(_, ctx):
        effect(ctx, "first")
        ctx.shared["kept"] = "yes"
        return goto("second", "passed")

    @agent.step(next=["third"], max_attempts=3)
    async def second(passed, ctx):
        await ctx.agents.run("child", ctx.input)
        effect(ctx, "second")
        while not Path(ctx.input, "go").exists():
            time.sleep(0.01)
        return goto("third", [passed, ctx.attempts])

    @agent.step(terminal=True)
    def third(passed, ctx):
        effect(ctx, "third")
        return terminate([*passed, ctx.shared["kept"]])
"""
CHILD = """
    agent = Agent("child", entry="only")

    @agent.step(terminal=True)
    def only(folder, ctx):
        with Path(folder, "effects").open("a") as file:
            print("child", file=file)
        return terminate()
"""


@pytest.fixture
def studio(tmp_path):
    write_agent(tmp_path / "project" / "three", THREE_STEPS)
    write_agent(tmp_path / "project" / "child", CHILD)
    with Studio(tmp_path, tmp_path / "project") as studio:
        yield studio
    assert "Traceback" not in studio.log()


def effects(studio):
    path = studio.scratch / "effects"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def names(studio):
    return [line[0] for line in effects(studio)]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def interrupt(studio, stop, **options):
    """Stop the Studio inside the second step, see every process of its go, and start it again."""
    run = studio.run(studio.root / "three", str(studio.scratch), wait=False, **options)
    wait_for(lambda: "second" in names(studio))
    tree = [each.pid for each in psutil.Process(studio.process.pid).children(recursive=True)]
    assert int(effects(studio)[-1][2]) in tree
    stop()
    wait_for(lambda: all(map(has_ended, tree)), "the end of the workers")
    (studio.scratch / "go").touch()
    studio.start()
    return run["id"]


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_restart_finishes_the_run_and_repeats_no_finished_step_or_call(studio, how):
    run = studio.wait_for_run(interrupt(studio, getattr(studio, how)))
    assert run["output"] == ["passed", 0, "yes"]
    assert names(studio) == ["first", "child", "second", "second", "third"]
    assert effects(studio)[2][1] == effects(studio)[3][1]
    assert [each["status"] for each in run["attempts"]] == [
        "completed",
        "interrupted",
        "completed",
        "completed",
    ]


def test_an_at_most_once_step_is_not_run_again(studio):
    write_agent(studio.root / "three", THREE_STEPS.replace("max_attempts=3", "max_attempts=1"))
    assert studio.wait_for_run(interrupt(studio, studio.kill))["error"]["code"] == "uncertain"
    assert names(studio) == ["first", "child", "second"]


def test_a_live_run_waits_for_resume(studio):
    run = studio.wait_for_run(interrupt(studio, studio.kill, live=True), "paused")
    assert run["interrupted"]
    assert names(studio) == ["first", "child", "second"]
    studio.call("POST", f"/api/runs/{run['id']}/resume")
    assert studio.wait_for_run(run["id"])["status"] == "completed"


def test_every_acknowledged_run_ends_after_a_kill(studio):
    started = [studio.run(studio.root / "child", str(studio.scratch), wait=False)["id"] for _ in range(30)]
    studio.kill()
    studio.start()
    assert {studio.wait_for_run(each)["status"] for each in started} == {"completed"}


def test_the_studio_finishes_the_run_of_a_command_that_was_killed(studio):
    studio.stop()
    arguments = ["run", studio.root / "three", "--input", f'"{studio.scratch}"']
    with subprocess.Popen([*STUDIO, *arguments], env=environment(studio.scratch)) as command:
        wait_for(lambda: "second" in names(studio))
        command.kill()
    wait_for(lambda: has_ended(int(effects(studio)[-1][2])))
    (studio.scratch / "go").touch()
    studio.start()
    [run] = studio.call("GET", "/api/runs", agent=str(studio.root / "three"))
    assert studio.wait_for_run(run["id"])["status"] == "completed"
    assert names(studio) == ["first", "child", "second", "second", "third"]
