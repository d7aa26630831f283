"""`studio links`."""

from typing import Any

import click

from studio.cli.deployed import Deployed, on_deployed
from studio.cli.output import print_table, read_secret, say


@click.group()
def links() -> None:
    """App Links: a deployed agent as a page, with hooks for GitHub, Stripe and Slack."""


@links.command("list")
@on_deployed
def list_links(agent: Deployed) -> None:
    """List the links of the agent at PATH."""

    def row(each: dict[str, Any]) -> tuple[str, ...]:
        hooks = ", ".join(hook["provider"] for hook in each["hooks"] if hook["has_secret"])
        return each["id"], each["title"], each["per_minute"], hooks, agent.url(each["path"])

    header = ["ID", "TITLE", "PER MINUTE", "HOOKS", "URL"]
    agent.report(agent.call("GET", "/api/links"), lambda found: print_table(header, map(row, found)))


@links.command()
@on_deployed
@click.option("--title", help="By default, the agent's name.")
@click.option("--per-minute", type=int, help="How often its form may be sent. By default, 30.")
def publish(agent: Deployed, **settings: Any) -> None:
    """Publish the deployed agent at PATH. Whoever has the link can run it."""
    link = agent.call("POST", "/api/links", **settings)
    agent.report(link, lambda _: say(f"{link['id']}  {agent.url(link['path'])}"))


@links.command()
@on_deployed
@click.argument("id")
def revoke(agent: Deployed, id: str) -> None:
    """End a link for good, with its hooks."""
    agent.report(agent.call("DELETE", "/api/links/{id}", id=id), lambda _: say("Revoked."))


@links.command()
@on_deployed
@click.argument("id")
@click.argument("provider", type=click.Choice(["github", "stripe", "slack"]))
@click.option("--off", is_flag=True, help="Turn it off, and forget its secret.")
def hook(agent: Deployed, id: str, provider: str, off: bool) -> None:
    """Turn a link's hook on. The provider's signing secret is asked for, or read from standard input."""
    secret = None if off else read_secret("Signing secret")
    link = agent.call(
        "DELETE" if off else "PUT", "/api/links/{id}/hooks", id=id, provider=provider, secret=secret
    )
    [path] = [each["path"] for each in link["hooks"] if each["provider"] == provider]
    agent.report(link, lambda _: say("The hook is off." if off else f"Have it deliver to {agent.url(path)}"))
