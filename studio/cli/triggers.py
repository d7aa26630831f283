"""`studio triggers`."""

from datetime import datetime
from functools import partial
from typing import Any

import click

from studio.cli.clients import connect
from studio.cli.deployed import Deployed, on_deployed
from studio.cli.output import json_option, moment, parse_json, print_json, print_table, say

timezone_option = click.option(
    "--timezone", "--tz", default="UTC", show_default=True, help="Such as Europe/Paris."
)


@click.group()
def triggers() -> None:
    """What starts a deployed agent by itself: schedules, events and webhooks."""


@triggers.command("list")
@on_deployed
def list_triggers(agent: Deployed) -> None:
    """List the triggers of the agent at PATH."""

    def row(each: dict[str, Any]) -> tuple[str, ...]:
        is_unready = each["path"] and not each["has_secret"]
        state = "paused" if each["paused"] else "needs a secret: rotate it" if is_unready else "on"
        where = agent.url(each["path"]) if each["path"] else moment(each["next_fire"])
        return each["id"], each["kind"], each["label"], "code" if each["in_code"] else "added", state, where

    header = ["ID", "KIND", "ON", "FROM", "STATE", "NEXT FIRE OR URL"]
    agent.report(agent.call("GET", "/api/triggers"), lambda found: print_table(header, map(row, found)))


@triggers.command()
@on_deployed
@click.option("--cron", "schedule", metavar="LINE", help="On a schedule, such as '0 9 * * MON'.")
@click.option("--at", "once", metavar="TIME", help="Once, such as at 2030-01-31T09:00.")
@click.option("--event", metavar="TYPE", help="On each event of this type.")
@click.option("--webhook", metavar="NAME", is_flag=False, flag_value="default", help="On each signed POST.")
@timezone_option
@click.option("--input", metavar="JSON", help="For --cron and --at: JSON, @FILE, or - for standard input.")
def add(agent: Deployed, timezone: str, input: str | None, **kinds: str | None) -> None:
    """Add a trigger to the deployed agent at PATH."""
    given = [{"kind": kind, "value": value} for kind, value in kinds.items() if value is not None]
    if len(given) != 1:
        raise click.UsageError("Give one of --cron, --at, --event and --webhook.")
    added = agent.call(
        "POST", "/api/triggers", **given[0], timezone=timezone, input=parse_json(input, "--input")
    )
    agent.report(added, partial(_print_trigger, agent))


@triggers.command()
@on_deployed
@click.argument("id")
def pause(agent: Deployed, id: str) -> None:
    """Stop a trigger from firing."""
    agent.report(agent.call("PUT", "/api/triggers/{id}", id=id, paused=True), lambda _: say("Paused."))


@triggers.command()
@on_deployed
@click.argument("id")
def resume(agent: Deployed, id: str) -> None:
    """Let a paused trigger fire again, from now on."""
    agent.report(agent.call("PUT", "/api/triggers/{id}", id=id, paused=False), partial(_print_trigger, agent))


@triggers.command()
@on_deployed
@click.argument("id")
def remove(agent: Deployed, id: str) -> None:
    """Remove a trigger that was added. Its receipts stay."""
    agent.report(agent.call("DELETE", "/api/triggers/{id}", id=id), lambda _: say("Removed."))


@triggers.command()
@on_deployed
@click.argument("id")
@click.option(
    "--overlap", type=float, metavar="SECONDS", help="How long the old one works. By default, a day."
)
def rotate(agent: Deployed, id: str, overlap: float | None) -> None:
    """Give a webhook a new secret, and print it."""
    rotated = agent.call("POST", "/api/triggers/{id}/rotate", id=id, overlap=overlap)
    agent.report(rotated, partial(_print_trigger, agent))


@triggers.command()
@on_deployed
@click.option("--trigger", metavar="ID", help="Only this trigger's.")
@click.option("--before", metavar="RECEIPT", help="Only those before this one.")
@click.option("--limit", type=int)
def receipts(agent: Deployed, **which: Any) -> None:
    """List what was delivered to the agent at PATH, newest first."""

    def row(each: dict[str, Any]) -> tuple[str, ...]:
        status = each["run_status"] or ("deleted" if each["run"] else "unmatched")
        return each["id"], moment(each["received_at"]), each["kind"], each["label"], each["run"] or "", status

    header = ["ID", "RECEIVED", "KIND", "ON", "RUN", "STATUS"]
    agent.report(
        agent.call("GET", "/api/receipts", **which), lambda found: print_table(header, map(row, found))
    )


@triggers.command()
@on_deployed
@click.argument("id")
def receipt(agent: Deployed, id: str) -> None:
    """Print a receipt with its payload."""
    print_json(agent.call("GET", "/api/receipts/{id}", id=id))


@triggers.command()
@on_deployed
@click.argument("id")
def replay(agent: Deployed, id: str) -> None:
    """Start the live revision with a receipt's payload."""
    agent.report(
        agent.call("POST", "/api/receipts/{id}/replay", id=id), lambda new: say(f"Started {new['run']}.")
    )


@triggers.command()
@click.argument("cron")
@timezone_option
@click.option("--count", type=int, help="By default, 5.")
@json_option
def preview(cron: str, timezone: str, count: int | None, as_json: bool) -> None:
    """Say when a cron line would next fire."""
    from zoneinfo import ZoneInfo

    with connect() as client:
        found = client.call("POST", "/api/schedules/preview", cron=cron, timezone=timezone, count=count)
    if as_json:
        print_json(found)
        return
    say(found["label"], bold=True)
    for fire in found["fires"]:
        say(f"{datetime.fromtimestamp(fire, ZoneInfo(timezone)):%a %F %T %Z}")


def _print_trigger(agent: Deployed, trigger: dict[str, Any]) -> None:
    say(f"{trigger['id']}  {trigger['kind']}  {trigger['label']}", bold=True)
    if trigger["next_fire"]:
        say(f"Next fire: {moment(trigger['next_fire'])}")
    if trigger["path"]:
        say(f"URL: {agent.url(trigger['path'])}")
    if trigger.get("secret"):
        say(f"Secret, shown this once: {trigger['secret']}")
    if trigger["old_secret_until"]:
        say(f"The old secret works until {moment(trigger['old_secret_until'])}.")
