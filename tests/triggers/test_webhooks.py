from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness import wait_for
from tests.production.support import deploy
from tests.triggers.support import Live, code_of, echo, visit


@pytest.fixture
def live(studio, agent):
    return Live(studio, agent(echo()))


def test_a_signed_delivery_starts_a_run_and_may_carry_extra_fields(live):
    hook = live.add("webhook", "orders")
    [run_id] = live.post(hook, {"n": 4, "extra": True}).json()["runs"]
    run, [receipt] = live.ended(run_id), live.receipts()
    assert (run["origin"], run["output"], receipt["run"]) == ("webhook", 4, run_id)
    assert live.call("GET", f"/api/receipts/{receipt['id']}")["payload"] == {"n": 4, "extra": True}
    assert hook["secret"] not in str(live.triggers())
    assert visit("POST", live.studio.url + hook["path"]).status_code == 401


def test_deliveries_with_one_id_start_one_run(live):
    hook = live.add("webhook", "orders")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: live.post(hook, {}, id="msg_1").json(), range(4)))
    assert sorted(each["outcome"] for each in answers) == ["duplicate"] * 3 + ["matched"]
    assert len(live.runs()) == len(live.receipts()) == 1


def test_a_bad_delivery_is_refused_and_changes_nothing(live):
    hook, other = live.add("webhook", "orders"), live.add("webhook", "other")
    for response in (
        live.post(hook, {}, id="msg_1", secret=other["secret"]),
        live.post(hook, {}, age=400),
        live.post(hook, {}, age=-400),
        live.post(hook, {}, **{"webhook-signature": "garbled"}),
        live.post(hook, {}, **{"webhook-timestamp": "nan"}),
        visit("POST", live.url + hook["path"], json={}),
    ):
        assert code_of(response) == (401, "bad_signature")
    assert code_of(live.post(hook, b"not json")) == (400, "invalid_json")
    assert code_of(live.post(hook, {"n": "x" * 1024 * 1024})) == (413, "too_large")
    live.pause(hook)
    assert code_of(live.post(hook, {})) == (409, "trigger_paused")
    assert live.runs() == live.receipts() == []
    live.pause(hook, False)
    assert live.post(hook, {}, id="msg_1").json()["outcome"] == "matched"


def test_an_old_secret_works_only_during_the_overlap(live):
    first = live.add("webhook", "orders")
    second = live.rotate(first)
    assert [live.post(each, {}).status_code for each in (first, second)] == [200, 200]
    third = live.rotate(first, overlap=0.2)
    wait_for(lambda: live.triggers()[0]["old_secret_until"] is None)
    assert [live.post(each, {}).status_code for each in (first, second, third)] == [401, 401, 200]
    stored = b"".join(each.read_bytes() for each in live.studio.home.rglob("*.db*"))
    assert third["secret"].encode() not in stored


def test_one_from_code_keeps_all_it_has_through_deploys_rollbacks_and_undeploys(studio, agent):
    live = Live(studio, agent(echo("on_webhook(), on_schedule('@yearly')")))
    declared, schedule = sorted(live.triggers(), key=lambda each: each["kind"], reverse=True)
    assert code_of(visit("POST", live.url + declared["path"], json={})) == (401, "no_secret")
    assert live.refusal("DELETE", f"/api/triggers/{declared['id']}") == (409, "declared_in_code")
    hook = live.rotate(declared)
    live.pause(schedule)
    live.post(hook, {})
    before = live.triggers()

    live.redeploy(echo())
    assert (live.triggers(), code_of(live.post(hook, {}))) == ([], (404, "unknown_webhook"))
    live.call("POST", "/api/deployments/rollback")
    assert live.triggers() == before
    live.call("DELETE", "/api/deployments")
    assert code_of(live.post(hook, {})) == (404, "unknown_webhook")
    deploy(studio, agent(echo("on_schedule('@yearly', input=None), on_webhook('default')")))
    assert live.triggers() == before
    assert live.post(hook, {}).status_code == 200
    assert len(live.receipts(trigger=hook["id"])) == 2


def test_a_payload_that_the_agent_refused_can_be_replayed_after_a_fix(live):
    [run_id] = live.post(live.add("webhook", "orders"), {"n": "many"}).json()["runs"]
    assert live.ended(run_id)["error"]["code"] == "invalid_input"
    live.redeploy(echo().replace("n: int = 0", "n: str"))
    [receipt] = live.receipts()
    again = live.call("POST", f"/api/receipts/{receipt['id']}/replay")
    assert (again["replay_of"], live.ended(again["run"])["output"]) == (receipt["id"], "many")
    assert [each["id"] for each in live.receipts(before=again["id"])] == [receipt["id"]]


def test_an_id_reaches_only_its_own_agents_things(studio, agent, live):
    hook, link = live.add("webhook", "orders"), live.call("POST", "/api/links")
    live.post(hook, {})
    trigger, receipt = f"/api/triggers/{hook['id']}", f"/api/receipts/{live.receipts()[0]['id']}"
    other, link = Live(studio, agent(echo(), "other")), f"/api/links/{link['id']}"
    for method, path, more in [
        ("PUT", trigger, {"paused": True}),
        ("DELETE", trigger, {}),
        ("POST", f"{trigger}/rotate", {}),
        ("GET", receipt, {}),
        ("POST", f"{receipt}/replay", {}),
        ("DELETE", link, {}),
        ("PUT", f"{link}/hooks", {"provider": "github", "secret": "a secret"}),
        ("DELETE", f"{link}/hooks", {"provider": "github"}),
    ]:
        assert other.refusal(method, path, **more)[0] == 404
    assert other.receipts(trigger=hook["id"]) == []
