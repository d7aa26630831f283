"""Deploys that overlap, are abandoned, or meet agents that are not theirs."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.harness import STUDIO, environment, wait_for, write_agent
from tests.production.support import VERSIONED, deploy, refusal, version

PARENT = """
    agent = Agent("parent", entry="call")

    @agent.step(terminal=True)
    async def call(_: None, ctx):
        return terminate(await ctx.agents.run("CHILD"))
"""


def saying(word):
    return VERSIONED.replace('"one"', repr(word))


def held_on_the_target(source, gate):
    is_held = f"'machine' in Path(__file__).parts and not Path('{gate}').exists()"
    return f"{source}    while {is_held}: time.sleep(0.01)"


def is_building(studio):
    return any("Building" in each["stage"] for each in studio.call("GET", "/api/state")["deploys"])


def test_a_rollback_never_lands_on_a_revision_that_was_rolled_back(studio, agent):
    for word in ("good", "bad", "fix"):
        deploy(studio, folder := agent(saying(word)))
        if word != "good":
            studio.call("POST", "/api/deployments/rollback", agent=str(folder))
            assert version(studio, folder) == "good"


def test_a_drafts_secrets_reach_the_draft_alone_until_it_is_live(studio, agent):
    deploy(studio, folder := agent(VERSIONED))
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="xobdnas")
    draft = deploy(studio, agent(saying("two")), draft=True)["revision"]
    assert studio.run(folder, target="prod")["output"] == ["one", ""]
    assert studio.run(folder, target="prod", revision=draft)["output"] == ["two", "sandbox"]
    studio.call("POST", "/api/deployments/switch", agent=str(folder), revision=draft)
    assert studio.run(folder, target="prod")["output"] == ["two", "sandbox"]


def test_an_import_may_read_a_secret_that_only_production_has(studio, agent):
    deploy(studio, folder := agent(VERSIONED))
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="x", target="prod")
    deploy(studio, agent(saying("two") + "    os.environ['KEY']"))
    assert version(studio, folder) == "two"


def test_a_deploy_that_another_overtook_does_not_go_live(studio, agent, tmp_path):
    folder = agent(held_on_the_target(saying("older"), tmp_path / "go"))
    with ThreadPoolExecutor() as pool:
        older = pool.submit(refusal, studio, "/api/deployments", agent=folder)
        wait_for(lambda: is_building(studio))
        deploy(studio, agent(saying("newer")))
        (tmp_path / "go").touch()
        assert older.result()["code"] == "superseded"
    assert version(studio, folder) == "newer"


def test_ending_the_command_cancels_its_deploy(studio, agent, tmp_path):
    deploy(studio, folder := agent(VERSIONED))
    agent(held_on_the_target(saying("two"), tmp_path / "go"))
    with subprocess.Popen([*STUDIO, "deploy", folder, "--json"], env=environment(studio.scratch)) as command:
        wait_for(lambda: is_building(studio))
        command.send_signal(signal.SIGTERM)
    wait_for(lambda: not is_building(studio))
    (tmp_path / "go").touch()
    assert version(studio, folder) == "one"


def test_a_renamed_agent_is_pointed_out_and_undeployed_by_its_old_name(studio, agent):
    deploy(studio, folder := agent(VERSIONED.replace("NAME", "before")))
    agent(VERSIONED.replace("NAME", "after"))
    assert "studio undeploy before" in studio.cli("deploy", folder).stdout

    def sourceless():
        standings = studio.call("GET", f"/api/projects/{studio.project}/deployments")
        return [each["agent"] for each in standings["sourceless"]]

    assert (sourceless(), "before" in studio.cli("deployments").stdout) == (["before"], True)
    assert studio.cli("undeploy", "before").returncode == 0
    assert sourceless() == []


def test_namesakes_in_one_repository_are_different_agents_also_as_children(studio, tmp_path):
    for arguments in (["init", "-q"], ["remote", "add", "origin", "https://git.example/team.git"]):
        subprocess.run(["git", "-C", tmp_path, *arguments], check=True)
    first, second = (
        write_agent(tmp_path / team / "twin", VERSIONED.replace("NAME", "twin")) for team in "ab"
    )
    parent = write_agent(tmp_path / "b" / "parent", PARENT.replace("CHILD", "twin"))
    for folder in (first, second):
        studio.call("POST", "/api/projects", root=str(folder.parent))
    deploy(studio, first)
    assert [refusal(studio, "/api/deployments", agent=each)["code"] for each in (second, parent)] == [
        "name_taken"
    ] * 2
