"""The Production tab and Settings: snippets, triggers, App Links, keys and limits."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from e2e.production import (
    button,
    confirm,
    deploy,
    node,
    open_agent,
    open_plan,
    rail,
    region,
    row,
    send_webhook,
)
from e2e.test_shell import AXE, SERIOUS_FINDINGS
from tests.harness import environment, write_agent

ESBUILD = Path(__file__).parents[1] / "web/node_modules/.bin/esbuild"
ECHO = """
agent = Agent("echo", entry="say")

@agent.step(terminal=True)
def say(given: dict, ctx: Context) -> Directive:
    return terminate(given)
"""
AWKWARD = {"text": 'it\'s "$HOME" `id` \\n\n${x} é😀!', "flags": [True, False, None, {}], "id": 2**63 + 1}


def figure(within, name):
    return within.get_by_role("figure", name=name)


def paste(language, code, scratch, **env):
    """What the snippet prints."""
    if language == "TypeScript":
        code = subprocess.check_output([ESBUILD, "--loader=ts"], input=code, text=True)
    command = {"cURL": ["bash"], "Python": [sys.executable, "-S"], "TypeScript": [shutil.which("node")]}
    env = environment(scratch, NO_PROXY="127.0.0.1", **env)
    return subprocess.run(command[language], input=code, env=env, capture_output=True, text=True, timeout=60)


def test_snippets_work_when_pasted_until_their_key_is_revoked(page, studio, tmp_path):
    agent = write_agent(studio.root / "echo", ECHO)
    deploy(studio, "echo")
    studio.run(agent, AWKWARD, target="prod")
    open_agent(page, "echo", "Production")

    def paste_each(**env):
        for language in ("cURL", "Python", "TypeScript"):
            button(page, language).click()
            done = paste(language, figure(page, f"{language} snippet").inner_text(), tmp_path, **env)
            assert "completed" in done.stdout, done.stdout + done.stderr

    paste_each(STUDIO_RUN_KEY=studio.call("POST", "/api/keys", name="ci")["key"])
    button(page, "Make a run-only key").click()
    expect(region(page, "Snippets")).to_contain_text("not shown again")
    paste_each()
    runs = studio.call("GET", "/api/runs", agent=str(agent), target="prod")
    assert [studio.get_run(run["id"])["output"] for run in runs] == [AWKWARD] * 7

    button(page, "cURL").click()
    code = figure(page, "cURL snippet").inner_text()
    rail(page, "Settings").click()
    button(row(page, "Keys", "echo snippet"), "Revoke").click()
    confirm(page.get_by_role("dialog"), "Revoke")
    expect(row(page, "Keys", "echo snippet")).to_contain_text("Revoked")
    assert json.loads(paste("cURL", code, tmp_path).stdout)["error"]["code"] == "revoked_key"


def test_a_schedule_is_previewed_then_shows_on_the_map_until_deleted(page, studio):
    deploy(studio, "refund")
    open_agent(page, "refund", "Production")
    button(page, "Add trigger").click()
    dialog = page.get_by_role("dialog", name="Add trigger")
    cron, fires = page.get_by_role("textbox", name="Cron line"), page.get_by_role("status", name="Next fires")
    cron.fill("61 * * * *")
    button(dialog, "Add").click()
    expect(dialog.get_by_role("alert")).to_contain_text("61")
    cron.fill("30 8 * * 1")
    page.get_by_role("combobox", name="Time zone").fill("Asia/Tokyo")
    expect(fires).to_contain_text(re.compile(r"Asia/Tokyo.*(Monday.*8:30.*){3}"))
    confirm(dialog, "Add")

    button(page, "Add trigger").click()
    button(dialog, "One-off").click()
    dialog.get_by_label("Time", exact=True).fill("2099-01-01T09:00")
    confirm(dialog, "Add")
    expect(row(page, "Triggers", "One-off")).to_contain_text("2099")

    schedule = row(page, "Triggers", "30 8 * * 1")
    button(schedule, "Pause").click()
    expect(schedule).to_contain_text("Paused")
    button(page, "Close the agent").click()
    expect(node(page, "refund")).to_contain_text(re.compile("Paused: .*Monday"))
    page.go_back()
    button(schedule, "Delete").click()
    confirm(page.get_by_role("dialog", name="Delete"), "Delete")
    button(page, "Close the agent").click()
    expect(node(page, "refund")).not_to_contain_text("Monday")


def test_a_rotated_webhook_takes_the_new_secret_and_its_receipt_replays(page, studio):
    agent = str(write_agent(studio.root / "echo", ECHO))
    deploy(studio, "echo")
    old = studio.call("POST", "/api/triggers", agent=agent, kind="webhook", value="orders")["secret"]
    open_agent(page, "echo", "Production")
    url = figure(page, "webhook URL").inner_text()
    button(page, "Rotate secret").click()
    page.get_by_role("combobox", name="The old secret stops working").select_option("Now")
    button(page, "Rotate").click()
    new = figure(page, "signing secret").inner_text()
    button(page, "Done").click()
    assert new not in page.content()
    assert send_webhook(url, old, {}).is_client_error
    assert send_webhook(url, new, {"note": "<i>hi</i>"}).is_success

    button(page, "Payload").click()
    expect(region(page, "Payload")).to_contain_text("<i>hi</i>")
    button(page, "Replay").click()
    button(row(page, "Receipts", "replayed"), "See run").click()
    expect(region(page, "Result")).to_contain_text("<i>hi</i>")


def test_an_app_link_opens_from_the_header_until_revoked(page, studio):
    deploy(studio, "refund")
    open_agent(page, "refund", "Production")
    button(page, "Publish a link").click()
    page.get_by_role("textbox", name="Title").fill("Ask for a refund")
    button(page, "Publish").click()
    with page.context.expect_page() as opened:
        button(page, "Open the App Link of refund").click()
    expect(opened.value.get_by_role("heading", name="Ask for a refund")).to_be_visible()
    url = opened.value.url
    opened.value.close()

    page.get_by_text("Hooks: none on").click()
    button(page, "Set GitHub secret").click()
    page.get_by_role("textbox", name="Signing secret").fill("a-github-secret")
    button(page, "Save").click()
    expect(page.get_by_text("Hooks: GitHub on")).to_be_visible()
    button(page, "Turn off").click()
    expect(page.get_by_text("Hooks: none on")).to_be_visible()

    button(page, "Revoke").click()
    confirm(page.get_by_role("dialog", name="Revoke"), "Revoke")
    expect(button(page, "Open the App Link of refund")).to_be_hidden()
    assert httpx.get(url, trust_env=False).status_code == 404


def test_a_server_is_refused_a_bad_key_then_connected_left_and_forgotten(page, cloud):
    rail(page, "Settings").click()
    button(page, "Connect a server").click()
    dialog = page.get_by_role("dialog", name="Connect a server")
    dialog.get_by_role("textbox", name="URL").fill(cloud.url)
    dialog.get_by_label("Deploy key").fill("not-a-key")
    button(dialog, "Connect").click()
    expect(dialog.get_by_role("alert")).to_contain_text("key")
    dialog.get_by_label("Deploy key").fill(cloud.key)
    confirm(dialog, "Connect")
    page.reload()
    expect(row(page, "Keys", "team")).to_contain_text("Deploy")

    button(row(page, "Targets", "This machine"), "Make current").click()
    expect(rail(page, "Settings")).to_contain_text("This machine")
    button(page, "Log out").click()
    confirm(page.get_by_role("dialog"), "Log out")
    expect(region(page, "Targets").get_by_role("listitem")).to_have_count(1)


def test_limits_are_set_and_a_typing_mistake_does_not_lift_them(page, studio):
    def save(opener, text):
        button(page, opener).click()
        page.get_by_role("textbox").fill(text)
        button(page, "Save").click()

    rail(page, "Settings").click()
    expect(region(page, "Retention")).to_contain_text("keeps every run")
    save("Set retention", "30")
    expect(region(page, "Retention")).to_contain_text("after 30 days")
    assert studio.call("GET", "/api/retention") == {"days": 30}

    deploy(studio, "refund")
    open_agent(page, "refund", "Production")
    save("Set limit", "2")
    expect(region(page, "Concurrency")).to_contain_text("At most 2 runs at once")
    save("Set limit", "two")
    expect(page.get_by_role("alert")).to_contain_text("Enter a number")
    button(page, "Cancel").click()
    save("Set limit", "")
    expect(region(page, "Concurrency")).to_contain_text("no limit")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_production_has_no_serious_accessibility_finding(page, studio, scheme):
    def audit(shown):
        expect(shown).to_be_visible()
        assert page.evaluate(SERIOUS_FINDINGS) == []

    agent = str(studio.root / "refund")
    deploy(studio, "refund")
    hook = studio.call("POST", "/api/triggers", agent=agent, kind="webhook", value="orders")
    studio.call("POST", "/api/triggers", agent=agent, kind="schedule", value="0 9 1 1 *")
    studio.call("POST", "/api/links", agent=agent)
    send_webhook(studio.call("GET", "/api/targets")[0]["url"] + hook["path"], hook["secret"], {})
    page.emulate_media(color_scheme=scheme)
    audit_map = node(page, "refund").filter(has_text="January")
    expect(audit_map).to_be_visible()
    page.evaluate(AXE.read_text())
    audit(audit_map)

    open_agent(page, "refund", "Runs")
    audit(page.get_by_role("form", name="Answer"))
    open_agent(page, "refund", "Production")
    page.get_by_text("Hooks: none on").click()
    audit(figure(page, "cURL snippet"))
    button(page, "Add trigger").click()
    audit(page.get_by_role("status", name="Next fires").filter(has_text="9:00"))
    page.keyboard.press("Escape")
    open_agent(page, "triage")
    audit(open_plan(page))
    page.keyboard.press("Escape")
    rail(page, "Waiting").click()
    audit(region(page, "Input of the run"))
    rail(page, "Settings").click()
    audit(region(page, "Keys").get_by_text("No keys yet"))


def test_a_deployed_agent_whose_source_is_gone_is_undeployed_from_the_header(page, studio):
    studio.call("POST", "/api/deployments", agent=str(studio.root / "digest"))
    shutil.rmtree(studio.root / "digest")
    button(page, "1 live without source").click()
    page.get_by_role("menuitem", name="Undeploy digest").click()
    expect(button(page, "1 live without source")).to_be_hidden()
    assert studio.call("GET", "/api/deployments")[0]["revision"] is None
