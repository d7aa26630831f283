"""Deploying to this machine."""

import json
from concurrent.futures import ThreadPoolExecutor

from websockets.sync.client import connect

from studio.templates.scaffold import copy_sample
from tests.harness import TOKEN, wait_for, write_agent
from tests.production.support import VERSIONED, deploy, refusal, version
from tests.runtime.test_environments import uv


def standing(studio, folder):
    found = studio.call("GET", f"/api/projects/{studio.project}/deployments")["agents"]
    return next((each["state"] for each in found if each["agent"].startswith(f"{folder.name}/")), None)


def statuses(studio, folder):
    return [each["status"] for each in studio.call("GET", "/api/revisions", agent=str(folder))]


def test_nothing_starts_this_machines_target_until_something_is_deployed(studio, agent):
    folder = agent(VERSIONED)
    assert refusal(studio, "/api/runs", agent=folder, target="prod")["code"] == "not_deployed"
    assert studio.call("POST", "/api/events", type="x", target="prod")["outcome"] == "unmatched"
    assert studio.call("GET", "/api/waiting") == {"runs": [], "unreachable": []}
    assert not (studio.home / "machine").exists()


def test_production_runs_what_was_deployed_and_a_run_ends_on_its_own_revision(studio, agent):
    folder = agent(VERSIONED)
    first = deploy(studio, folder)["revision"]
    paused = studio.run(folder, {"pause": True}, target="prod")
    assert (paused["revision"], paused["target"], standing(studio, folder)) == (first, "machine", "deployed")

    agent(VERSIONED.replace('"one"', '"two"'))
    assert (version(studio, folder), standing(studio, folder)) == ("one", "changed")
    [plan] = studio.call("POST", "/api/deployments/plan", agent=str(folder))["agents"]
    assert (plan["diff"]["changed_steps"], plan["files"]) == (["finish"], [f"{folder.name}/agent.py"])
    deploy(studio, folder)
    assert version(studio, folder) == "two"

    assert studio.call("POST", f"/api/runs/{paused['id']}/answer")["matched"] == 1
    assert studio.wait_for_run(paused["id"])["output"][0] == "one"
    restarted = studio.call("POST", f"/api/runs/{paused['id']}/restart")
    assert (restarted["input"], restarted["revision"] != first) == ({"pause": True}, True)
    assert studio.call("POST", f"/api/runs/{restarted['id']}/cancel")["status"] == "cancelled"


def test_a_draft_is_tried_made_live_rolled_back_and_undeployed(studio, agent):
    folder = agent(VERSIONED)
    for word in ("one", "two"):
        deploy(studio, agent(VERSIONED.replace('"one"', repr(word))))
    draft = deploy(studio, agent(VERSIONED.replace('"one"', '"three"')), draft=True)["revision"]
    assert (version(studio, folder), version(studio, folder, revision=draft)) == ("two", "three")
    assert statuses(studio, folder) == ["draft", "deployed", "archived"]

    studio.call("POST", "/api/deployments/switch", agent=str(folder), revision=draft)
    for expected in ("two", "one"):
        studio.call("POST", "/api/deployments/rollback", agent=str(folder))
        assert version(studio, folder) == expected
    assert refusal(studio, "/api/deployments/rollback", agent=folder)["code"] == "no_earlier_revision"

    studio.call("DELETE", "/api/deployments", agent=str(folder))
    assert refusal(studio, "/api/runs", agent=folder, target="prod")["code"] == "not_deployed"
    assert (statuses(studio, folder), standing(studio, folder)) == (["archived"] * 3, "draft")


def test_a_failed_check_or_build_leaves_the_live_revision_alone(studio, agent):
    folder = agent(VERSIONED)
    deploy(studio, folder)
    agent(VERSIONED.replace('next=["finish"]', 'next=["gone"]'))
    assert "'gone'" in refusal(studio, "/api/deployments", agent=folder)["message"]
    agent(VERSIONED + "    assert 'machine' not in Path(__file__).parts, 'only there'")
    assert "only there" in refusal(studio, "/api/deployments", agent=folder)["message"]
    assert (version(studio, folder), statuses(studio, folder)) == ("one", ["deployed"])


def test_a_deploy_shows_its_progress_and_can_be_cancelled(studio, agent):
    folder = agent(VERSIONED)
    deploy(studio, folder)
    agent(VERSIONED + "    time.sleep(5 * ('machine' in Path(__file__).parts))")
    with ThreadPoolExecutor() as pool:
        deploying = pool.submit(refusal, studio, "/api/deployments", agent=folder)
        [shown] = wait_for(
            lambda: [d for d in studio.call("GET", "/api/state")["deploys"] if "Building" in d["stage"]]
        )
        studio.call("DELETE", f"/api/deploys/{shown['id']}")
        assert deploying.result()["code"] == "deploy_cancelled"
    assert standing(studio, folder) == "changed"


def test_secrets_follow_a_deploy_and_are_replaced_only_when_asked(studio, agent):
    folder = agent(VERSIONED)

    def key_in_production():
        return studio.run(folder, target="prod")["output"][1][::-1]

    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="the-first-key")
    deploy(studio, folder)
    assert key_in_production() == "the-first-key"

    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="the-second-key")
    assert deploy(studio, folder)["kept_secrets"] == [f"{folder.name}/KEY"]
    assert key_in_production() == "the-first-key"
    deploy(studio, folder, replace_secrets=["KEY"])
    assert key_in_production() == "the-second-key"

    studio.call("POST", "/api/secrets/import", agent=str(folder), text="KEY=the-third-key", target="prod")
    assert (key_in_production(), studio.run(folder)["output"][1][::-1]) == ("the-third-key", "the-second-key")
    assert not any(b"-first-key" in each.read_bytes() for each in studio.home.rglob("*") if each.is_file())


def test_dependencies_are_locked_to_the_versions_that_ran_locally(studio, agent):
    folder = agent("    import six" + VERSIONED.replace('"one"', "six.__version__"))
    (folder / "pyproject.toml").write_text('[project]\nname = "x"\nversion = "0"\ndependencies = ["six"]\n')
    uv("venv", folder / ".venv")
    uv("pip", "install", "--python", folder / ".venv", "six==1.15.0", "pydantic")
    deploy(studio, folder)
    assert version(studio, folder) == "1.15.0"
    uv("pip", "install", "--python", folder / ".venv", "six==1.16.0")
    deploy(studio, folder)
    assert version(studio, folder) == "1.16.0"


def test_a_missing_child_stops_a_deploy_and_a_system_goes_children_first(studio):
    copy_sample(shop := studio.root / "shop")
    assert "'refund'" in refusal(studio, "/api/deployments", agent=shop / "triage")["message"]
    deployed = deploy(studio, shop / "triage", system=True)
    assert [each["name"] for each in deployed["agents"]] == ["ledger", "refund", "triage", "intake"]
    studio.run(shop / "intake", target="prod")
    wait_for(
        lambda: studio.call("GET", "/api/runs", agent=str(shop / "ledger"), target="prod", status="completed")
    )
    assert studio.call("GET", "/api/runs", agent=str(shop / "ledger")) == []


def test_another_agent_of_the_same_name_replaces_one_only_when_asked(studio, agent, tmp_path):
    ours = agent(VERSIONED)
    theirs = write_agent(
        tmp_path / "p" / "other", VERSIONED.replace("NAME", ours.name).replace('"one"', '"theirs"')
    )
    deploy(studio, ours)
    for path in ("/api/deployments", "/api/runs", "/api/deployments/rollback"):
        assert refusal(studio, path, agent=theirs, target="prod")["code"] == "name_taken"
    assert version(studio, ours) == "one"
    deploy(studio, theirs, replace=True)
    assert (version(studio, theirs), standing(studio, ours)) == ("theirs", "taken")


def test_local_and_production_signals_and_events_never_cross(studio, agent):
    folder = agent(VERSIONED.replace('entry="begin"', 'entry="begin", triggers=[on_event("NAME")]'))
    deploy(studio, folder)
    for target, shown in (("local", "local"), ("prod", "machine")):
        [started] = studio.call(
            "POST", "/api/events", type=folder.name, payload={"pause": True}, target=target
        )["runs"]
        assert studio.wait_for_run(started, "paused")["target"] == shown
    inbox = [
        each["run"]
        for each in studio.call("GET", "/api/waiting")["runs"]
        if each["run"]["agent"] == folder.name
    ]
    assert [(run["target"], run["project"]) for run in inbox] == [
        ("local", studio.project),
        ("machine", studio.project),
    ]
    for target, run in zip(("local", "prod"), inbox, strict=True):
        sent = studio.call(
            "POST", "/api/signals", name=f"{folder.name}.go", correlation_id="key", target=target
        )
        assert sent["runs"] == [run["id"]]


def test_one_idempotency_key_starts_one_run(studio, agent):
    folder = agent(VERSIONED)
    deploy(studio, folder)
    for target in ("local", "prod"):
        with ThreadPoolExecutor() as pool:
            runs = pool.map(
                lambda _, target=target: studio.run(folder, target=target, idempotency_key="k"), range(5)
            )
            assert len({run["id"] for run in runs}) == 1
        other = {"input": {"pause": True}, "target": target, "idempotency_key": "k"}
        assert refusal(studio, "/api/runs", agent=folder, **other)["code"] == "key_reused"


def test_an_open_page_hears_of_production_runs(studio, agent):
    folder = agent(VERSIONED)
    deploy(studio, folder)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with connect(f"ws://127.0.0.1:{studio.port}/ws/events", additional_headers=headers, proxy=None) as events:
        run = studio.run(folder, target="prod")
        heard = wait_for(
            lambda: (each := json.loads(events.recv(30)).get("run", {})).get("id") == run["id"] and each
        )
    assert (heard["target"], heard["project"]) == ("machine", studio.project)
