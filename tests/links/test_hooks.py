import hmac
import json
import time
from urllib.parse import urlencode

import pytest

from tests.triggers.support import Live, code_of, visit

SECRET = "a-signing-secret"
MIRROR = """
    agent = Agent("NAME", entry="mirror")

    @agent.step(terminal=True)
    def mirror(data: dict, ctx):
        return terminate(data)
"""


class Hooked(Live):
    def turn_on(self, provider):
        self.provider, self.link = provider, self.call("POST", "/api/links")
        self.call("PUT", f"/api/links/{self.link['id']}/hooks", provider=provider, secret=SECRET)

    def send(self, payload, secret=SECRET, event="push", delivery="1"):
        body, now = payload if isinstance(payload, str) else json.dumps(payload), int(time.time())

        def sign(prefix):
            return hmac.new(secret.encode(), (prefix + body).encode(), "sha256").hexdigest()

        headers = {
            "github": {
                "X-Hub-Signature-256": f"sha256={sign('')}",
                "X-GitHub-Event": event,
                "X-GitHub-Delivery": delivery,
            },
            "stripe": {"Stripe-Signature": f"t={now},v1={sign(f'{now}.')}"},
            "slack": {"X-Slack-Request-Timestamp": str(now), "X-Slack-Signature": f"v0={sign(f'v0:{now}:')}"},
        }
        url = f"{self.url}{self.link['path']}/hook/{self.provider}"
        return visit("POST", url, content=body, headers=headers[self.provider])

    def slack(self, event_id, **event):
        return self.send(
            {"type": "event_callback", "token": "old", "event_id": event_id, "event": event}
        ).json()


@pytest.fixture
def live(studio, agent):
    return Hooked(studio, agent(MIRROR))


def test_a_github_delivery_starts_the_agent_once_as_json_or_as_a_form(live):
    live.turn_on("github")
    assert live.send({"zen": "Hello"}, event="ping").json()["outcome"] == "ignored"
    first, again = (live.send({"ref": "main"}).json() for _ in range(2))
    assert again == {"outcome": "duplicate", "runs": first["runs"]}
    as_form = live.send(urlencode({"payload": '{"ref": "main"}'}), delivery="2").json()
    for [run_id] in (first["runs"], as_form["runs"]):
        assert live.ended(run_id)["output"] == {"event": "push", "payload": {"ref": "main"}}
    assert [(each["kind"], each["label"]) for each in live.receipts()] == [("github", "push")] * 2


def test_a_stripe_event_starts_the_agent_once(live):
    live.turn_on("stripe")
    event = {"id": "evt_1", "type": "invoice.paid", "pending_webhooks": 2}
    [run_id] = live.send(event).json()["runs"]
    assert live.send({**event, "pending_webhooks": 1}).json()["outcome"] == "duplicate"
    assert live.ended(run_id)["output"] == event
    assert [each["label"] for each in live.receipts()] == ["invoice.paid"]


@pytest.mark.parametrize("provider", ["github", "stripe", "slack"])
def test_a_hook_takes_nothing_without_its_secret_which_is_never_shown(live, provider):
    live.turn_on(provider)
    event, link = {"type": "url_verification", "challenge": "x"}, f"/api/links/{live.link['id']}"
    assert code_of(live.send(event, secret="another")) == (401, "bad_signature")
    assert code_of(live.send("[1]")) == (400, "invalid_json")
    assert SECRET not in str(live.call("GET", "/api/links"))
    assert not any(SECRET.encode() in each.read_bytes() for each in live.studio.home.rglob("*.db*"))
    live.call("DELETE", f"{link}/hooks", provider=provider)
    assert code_of(live.send(event)) == (401, "no_secret")
    live.call("DELETE", link)
    assert code_of(live.send(event)) == (404, "unknown_link")
    assert live.runs() == live.receipts() == []


def test_slack_is_answered_and_only_peoples_messages_become_events(live):
    live.turn_on("slack")
    for type in ("message.created", "message.changed"):
        live.add("event", f"slack.{type}")
    assert live.send({"type": "url_verification", "challenge": "abc"}).json() == {"challenge": "abc"}
    for bot in (
        {"bot_id": "B1"},
        {"subtype": "bot_message"},
        {"subtype": "message_changed", "message": {"bot_id": "B1"}},
    ):
        assert live.slack("Ev0", type="message", **bot)["outcome"] == "ignored"
    first, again = (live.slack("Ev1", type="message", text="hi") for _ in range(2))
    assert (first["outcome"], again["outcome"]) == ("matched", "duplicate")
    output = live.ended(first["runs"][0])["output"]
    assert (output["event"]["text"], "token" in output) == ("hi", False)
    assert [(each["kind"], each["label"]) for each in live.receipts()] == [("slack", "slack.message.created")]


def test_a_slack_event_that_no_one_heard_has_one_receipt_to_replay(live):
    live.turn_on("slack")
    assert [live.slack("Ev2", type="reaction_added")["outcome"] for _ in range(2)] == ["unmatched"] * 2
    [receipt] = live.receipts()
    assert (receipt["label"], receipt["run"]) == ("slack.reaction_added", None)
    assert (
        live.ended(live.call("POST", f"/api/receipts/{receipt['id']}/replay")["run"])["status"] == "completed"
    )


def test_slacks_buttons_and_commands_are_events_too(live):
    live.turn_on("slack")
    for form in ({"payload": '{"type": "block_actions"}'}, {"command": "/ship", "text": ""}):
        response = live.send(urlencode(form))
        assert (response.status_code, response.text) == (200, "")
    assert [each["label"] for each in live.receipts()] == ["slack.command", "slack.block_actions"]


def test_the_commands_publish_hook_and_revoke(studio, live):
    link_id, url = studio.cli("links", "publish", live.folder, "--title", "Mirror").stdout.split()
    assert "Mirror" in visit("GET", url).text
    assert (
        f"{url}/hook/github"
        in studio.cli("links", "hook", live.folder, link_id, "github", input=SECRET).stdout
    )
    assert "github" in studio.cli("links", "list", live.folder).stdout
    studio.cli("links", "revoke", live.folder, link_id)
    assert visit("GET", url).status_code == 404
