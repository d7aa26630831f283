"""`studio cloud`: commands for the server itself."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

import click

from studio.cli.output import json_option, moment, print_json, print_table, say
from studio.home import Home
from studio.server.instance import HOST, listen

if TYPE_CHECKING:
    from studio.target.keys import Keys

T = TypeVar("T")
DEFAULT_PORT = 4848


@click.group()
def cloud() -> None:
    """Run deployed agents on a server of your own."""


@cloud.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option(
    "--host", default=HOST, show_default=True, help="The address to listen on. Put TLS in front of it."
)
def serve(port: int, host: str) -> None:
    """Serve deployed agents until SIGTERM."""
    import uvloop

    with listen(port, host=host) as listener:
        from studio.server.cloud import serve_cloud

        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        uvloop.run(serve_cloud(cloud_home(), listener, lambda: say(f"Agent Studio cloud: {url}")))


@cloud.group()
def key() -> None:
    """The server's API keys."""


@key.command()
@click.argument("name", default="unnamed")
@click.option("--scope", type=click.Choice(["deploy", "run"]), default="deploy", show_default=True)
@json_option
def create(name: str, scope: Any, as_json: bool) -> None:
    """Print a new key, this once. A deploy key can run any code here; a run key only starts runs."""
    made = _with_keys(lambda keys: keys.create(name, scope))
    if as_json:
        print_json(asdict(made))
    else:
        say(f"A {scope} key, {made.id}. It is not shown again.", err=True, dim=True)
        say(made.key)


@key.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """List the keys, without their values."""

    async def read(keys: "Keys") -> list[dict[str, Any]]:
        return [asdict(each) for each in keys.all()]

    print_keys(_with_keys(read), as_json)


@key.command()
@click.argument("key_id")
def revoke(key_id: str) -> None:
    """Revoke a key, at once."""
    _with_keys(lambda keys: keys.revoke(key_id))
    say(f"Revoked {key_id}.")


def print_keys(found: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(found)
    else:
        rows = [
            (k["id"], k["name"], k["scope"], moment(k["created_at"]), moment(k["revoked_at"])) for k in found
        ]
        print_table(["ID", "NAME", "SCOPE", "CREATED", "REVOKED"], rows)


def cloud_home() -> Home:
    return Home.at(Home.from_environment().path / "cloud")


def _with_keys(work: Callable[["Keys"], Awaitable[T]]) -> T:
    import asyncio

    from studio.runtime.store.database import Database
    from studio.target.keys import Keys
    from studio.target.target import DATABASE_FILE

    async def run() -> T:
        database = Database(cloud_home().path / DATABASE_FILE)
        try:
            return await work(Keys(database))
        finally:
            await database.close()

    return asyncio.run(run())
