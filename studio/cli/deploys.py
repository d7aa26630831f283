"""Commands on production: deploy, revisions, rollback, undeploy, login, logout, targets."""

import contextlib
import sys
import uuid
from typing import Any

import click

from studio.cli.clients import NULL, Client, address, connect
from studio.cli.options import target_option
from studio.cli.output import json_option, moment, print_json, print_table, read_secret, say
from studio.errors import StudioError


@click.command()
@click.argument("path")
@target_option
@click.option("--system", is_flag=True, help="Every agent of its system, children first.")
@click.option("--draft", is_flag=True, help="Build it for a test run, and leave the live revision alone.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and send nothing.")
@click.option("--replace", is_flag=True, help="Take the name even if it is another agent's on the target.")
@click.option(
    "--replace-secret", "secrets", metavar="NAME", multiple=True, help="Overwrite this one. Repeatable."
)
@json_option
def deploy(
    path: str,
    target: str,
    system: bool,
    draft: bool,
    dry_run: bool,
    replace: bool,
    secrets: tuple[str, ...],
    as_json: bool,
) -> None:
    """Check the agent at PATH, build it on the target, and make it live. Missing secrets are copied."""
    what = {"agent": address(path), "target": target, "system": system}
    with connect() as client:
        if dry_run or not as_json:
            result = client.call("POST", "/api/deployments/plan", **what)
            for agent in result["agents"] * (not as_json):
                _print_plan(agent)
                if sys.stdin.isatty() and not (dry_run or draft):
                    secrets += _ask_about_secrets(agent, secrets)
        if not dry_run:
            result = _deploy(client, **what, draft=draft, replace=replace, replace_secrets=secrets)
    if as_json:
        print_json(result)
    elif not dry_run:
        for kept in result["kept_secrets"]:
            say(f"The target keeps its own {kept}. To overwrite it: --replace-secret {kept}", fg="yellow")
        where = (
            "this machine, where it runs while the Studio does"
            if result["target"] == "machine"
            else result["target"]
        )
        say(f"Revision {result['revision']} is {'a draft' if draft else 'live'} on {where}.", fg="green")


def _deploy(client: Client, **arguments: Any) -> Any:
    deploy_id = uuid.uuid4().hex
    try:
        return client.call("POST", "/api/deployments", id=deploy_id, **arguments)
    except KeyboardInterrupt:  # A running Studio would go on without us.
        with contextlib.suppress(StudioError):
            client.call("DELETE", "/api/deploys/{id}", id=deploy_id)
        raise


def _print_plan(agent: dict[str, Any]) -> None:
    diff = agent["diff"]
    state = (
        "unchanged"
        if agent["revision"] == agent["live_revision"]
        else "changed"
        if agent["live_revision"]
        else "new"
    )
    say(f"{agent['name']} ({state})", bold=True)
    for mark, kind in (("+", "added"), ("-", "removed"), ("~", "changed")):
        lines = [f"step {name}" for name in diff[f"{kind}_steps"]]
        lines += [f"{each['from']} → {each['to']}" for each in diff.get(f"{kind}_transitions", [])]
        lines += [f"{each['kind']} {each['value']}" for each in diff.get(f"{kind}_triggers", [])]
        for line in lines:
            say(f"  {mark} {line}", fg={"+": "green", "-": "red", "~": "yellow"}[mark])
    if diff["entry_changed"]:
        say("  ~ the entry step", fg="yellow")
    for name in agent["former_names"]:
        say(f"  {name}, from the same file, stays live too. To stop it: studio undeploy {name}", fg="yellow")
    say(f"  files: {', '.join(agent['files'])}", dim=True)
    for label, key in (("secrets to copy", "missing_secrets"), ("secrets that differ", "differing_secrets")):
        if agent[key]:
            say(f"  {label}: {', '.join(agent[key])}", dim=True)


def _ask_about_secrets(agent: dict[str, Any], decided: tuple[str, ...]) -> tuple[str, ...]:
    names = [f"{agent['name']}/{name}" for name in agent["differing_secrets"] if name not in decided]
    return tuple(
        name for name in names if name not in decided and click.confirm(f"Overwrite {name} on the target?")
    )


@click.command()
@click.argument("path")
@target_option
@json_option
def revisions(path: str, target: str, as_json: bool) -> None:
    """List the agent's revisions on the target."""
    with connect() as client:
        found = client.call("GET", "/api/revisions", agent=address(path), target=target)
    rows = [
        (each["id"], each["status"], moment(each["created_at"]), moment(each["deployed_at"]))
        for each in found
    ]
    print_json(found) if as_json else print_table(["REVISION", "STATUS", "UPLOADED", "DEPLOYED"], rows)


@click.command()
@click.argument("path")
@click.option("--to", "revision", metavar="REVISION", help="Any draft or archived revision.")
@target_option
@json_option
def rollback(path: str, revision: str | None, target: str, as_json: bool) -> None:
    """Make the revision before the live one live again."""
    with connect() as client:
        call = "/api/deployments/switch" if revision else "/api/deployments/rollback"
        live = client.call("POST", call, agent=address(path), target=target, revision=revision)
    print_json(live) if as_json else say(f"Revision {live['revision']} is live.")


@click.command()
@click.argument("path")
@target_option
@json_option
def undeploy(path: str, target: str, as_json: bool) -> None:
    """Let nothing start the agent any more. Its runs go on, and its revisions and secrets stay."""
    with connect() as client:
        done = client.call("DELETE", "/api/deployments", agent=address(path), target=target)
    print_json(done) if as_json else say("Undeployed.")


@click.command()
@click.argument("url")
@click.option(
    "--key", envvar="STUDIO_API_KEY", help="A deploy key. Without it, it is asked for or read from input."
)
@json_option
def login(url: str, key: str | None, as_json: bool) -> None:
    """Connect to a `studio cloud serve`, and make it the target."""
    key = key or read_secret("Deploy key")
    with connect() as client:
        target = client.call("POST", "/api/targets", url=url, key=key)
    print_json(target) if as_json else say(f"Deploys now go to {target['name']}.")


@click.command()
@click.argument("target", default="prod")
def logout(target: str) -> None:
    """Forget a server and its key. What is deployed there goes on running."""
    with connect() as client:
        client.call("DELETE", "/api/targets", target=target)
    say("Logged out.")


@click.command()
@click.option("--use", metavar="TARGET", help="Make this one what deploys and --prod mean.")
@json_option
def targets(use: str | None, as_json: bool) -> None:
    """List this machine and the servers that you are logged in to."""
    with connect() as client:
        if use:
            client.call("PUT", "/api/targets/current", target=use)
        found = client.call("GET", "/api/targets")
    rows = [("*" * each["is_current"], each["id"], each["url"], each["problem"] or "") for each in found]
    print_json(found) if as_json else print_table(["", "TARGET", "URL", ""], rows)


@click.command()
@click.argument("path")
@click.argument("limit", metavar="N|none")
@target_option
def concurrency(path: str, limit: str, target: str) -> None:
    """Let at most N of the agent's production runs go at once."""
    with connect() as client:
        client.call(
            "PUT", "/api/deployments/concurrency", agent=address(path), target=target, limit=_or_null(limit)
        )
    say("There is no limit." if limit == "none" else f"At most {limit} go at once.")


@click.command()
@click.argument("days", metavar="[DAYS|none]", required=False)
@target_option
@json_option
def retention(days: str | None, target: str, as_json: bool) -> None:
    """Show, or set, how long the target keeps ended runs and receipts."""
    with connect() as client:
        kept = client.call("PUT" if days else "GET", "/api/retention", target=target, days=_or_null(days))
    text = (
        f"Ended runs and receipts are deleted after {kept['days']:g} days."
        if kept["days"]
        else "Nothing is deleted."
    )
    print_json(kept) if as_json else say(text)


def _or_null(text: str | None) -> object:
    return NULL if text == "none" else text


@click.command()
@target_option
@json_option
def deployments(target: str, as_json: bool) -> None:
    """List every agent on the target. Commands take these names too, for one whose source is gone."""
    with connect() as client:
        found = client.call("GET", "/api/deployments", target=target)
    rows = [(each["agent"], each["revision"] or "not live", each["provenance"]["source"]) for each in found]
    print_json(found) if as_json else print_table(["AGENT", "REVISION", "FROM"], rows)
