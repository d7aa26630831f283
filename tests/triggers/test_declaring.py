import json

import pytest

from studio.sdk import Agent, on_schedule, on_webhook
from studio.sdk.errors import RuleError
from tests.scan.support import Project, named
from tests.triggers.support import Live, echo


def test_the_map_shows_schedules_and_webhooks_and_links_no_event_to_them(tmp_path):
    found = Project(tmp_path).sdk("""
        from studio.sdk import on_schedule, on_webhook
        MONDAYS = "0 9 * * MON"
        agent = Agent("a", entry="go", triggers=[
            on_schedule(MONDAYS, tz="Europe/Paris"), on_schedule(cron="@daily"),
            on_webhook(), on_webhook("paid")
        ])
        @agent.step(terminal=True)
        async def go(_: None, ctx):
            await ctx.events.emit("paid")
            return terminate()
    """)
    assert [(each.kind, each.value, each.timezone) for each in named(found, "a").triggers] == [
        ("schedule", "0 9 * * MON", "Europe/Paris"),
        ("schedule", "@daily", "UTC"),
        ("webhook", "default", None),
        ("webhook", "paid", None),
    ]
    assert found.edges == ()


def test_a_declaration_that_means_two_things_is_refused():
    with pytest.raises(RuleError, match="Two webhooks"):
        Agent("a", entry="go", triggers=[on_webhook(), on_webhook()])
    with pytest.raises(RuleError, match="Give one"):
        on_schedule("@daily", "Europe/Paris", tz="Asia/Tokyo")


def test_a_deployment_tells_of_its_triggers_and_links(studio, agent):
    live = Live(studio, agent(echo("on_schedule('0 9 1 1 *', 'Europe/Paris')")))
    link = live.call("POST", "/api/links")
    standings = studio.call("GET", f"/api/projects/{studio.project}/deployments")["agents"]
    [deployment] = [each["deployment"] for each in standings if live.folder.name in each["agent"]]
    [brief] = deployment["triggers"]
    assert brief["label"] == "At 09:00 on January 1 (Europe/Paris)"
    assert (brief["next_fire"], deployment["links"]) == (live.triggers()[0]["next_fire"], [link["path"]])


def test_the_commands_manage_a_webhook_from_start_to_end(studio, agent):
    live = Live(studio, agent(echo("on_schedule('@yearly')")))

    def run(command, *arguments):
        done = studio.cli("triggers", command, live.folder, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    hook = json.loads(run("add", "--webhook", "--json"))
    live.post(hook, {"n": 1})
    assert live.url + hook["path"] in run("list")
    assert "whsec_" in run("rotate", hook["id"], "--overlap", "0")
    receipt = run("receipts").splitlines()[1].split()[0]
    assert json.loads(run("receipt", receipt))["payload"] == {"n": 1}
    assert "Started run_" in run("replay", receipt)
    for command in ("pause", "resume", "remove"):
        run(command, hook["id"])
    assert studio.cli("triggers", "add", live.folder, "--cron", "often").returncode == 2
    assert (
        studio.cli("triggers", "preview", "0 9 * * *", "--tz", "Asia/Tokyo").stdout.count("09:00:00 JST") == 5
    )
