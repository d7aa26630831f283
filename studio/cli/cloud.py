"""`studio cloud`: commands for the server itself."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

import click

from studio.cli.output import json_option, moment, print_json, print_table, say
from studio.home import Home
from studio.server.instance import HOST, listen

if TYPE_CHECKING:
    from studio.runtime.store.database import Database
    from studio.target.keys import Keys

T = TypeVar("T")
DEFAULT_PORT = 4848

database_option = click.option(
    "--database",
    metavar="URL",
    help="A PostgreSQL database, in place of SQLite in the home. STUDIO_DATABASE_URL hides it from ps.",
)


@click.group()
def cloud() -> None:
    """Run deployed agents on a server of your own."""


@cloud.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@click.option(
    "--host", default=HOST, show_default=True, help="The address to listen on. Put TLS in front of it."
)
@database_option
def serve(port: int, host: str, database: str | None) -> None:
    """Serve deployed agents until SIGTERM."""
    import uvloop

    with listen(port, host=host) as listener:
        from studio.runtime.vault import KEY_VARIABLE
        from studio.server.cloud import serve_cloud

        home, database = cloud_home(), _chosen(database)
        if database and not os.environ.get(KEY_VARIABLE):
            note = f"{KEY_VARIABLE} is not set, so the key is {home.path / 'secret.key'}."
            say(f"{note} Every server on this database needs the same one.", err=True, fg="yellow")
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        uvloop.run(serve_cloud(home, database, listener, lambda: say(f"Agent Studio cloud: {url}")))


@cloud.group()
def key() -> None:
    """The server's API keys."""


@key.command()
@click.argument("name", default="unnamed")
@click.option("--scope", type=click.Choice(["deploy", "run"]), default="deploy", show_default=True)
@database_option
@json_option
def create(name: str, scope: Any, database: str | None, as_json: bool) -> None:
    """Print a new key, this once. A deploy key can run any code here; a run key only starts runs."""
    made = _with_keys(database, lambda keys: keys.create(name, scope))
    if as_json:
        print_json(asdict(made))
    else:
        say(f"A {scope} key, {made.id}. It is not shown again.", err=True, dim=True)
        say(made.key)


@key.command("list")
@database_option
@json_option
def list_keys(database: str | None, as_json: bool) -> None:
    """List the keys, without their values."""

    async def read(keys: "Keys") -> list[dict[str, Any]]:
        return [asdict(each) for each in keys.all()]

    print_keys(_with_keys(database, read), as_json)


@key.command()
@click.argument("key_id")
@database_option
def revoke(key_id: str, database: str | None) -> None:
    """Revoke a key, at once."""
    _with_keys(database, lambda keys: keys.revoke(key_id))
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


def open_database(home: Home, url: str | None = None) -> "Database":
    """A target's: at `url`, at STUDIO_DATABASE_URL, or in the home. Call it on the loop that will use it."""
    from studio.runtime.store import opening
    from studio.target.target import DATABASE_FILE

    return opening.open_database(home, DATABASE_FILE, _chosen(url))


def _chosen(url: str | None) -> str | None:
    from studio.runtime.store.opening import url_from_environment

    inherited = url_from_environment()
    return url or inherited


def _with_keys(url: str | None, work: Callable[["Keys"], Awaitable[T]]) -> T:
    import asyncio

    from studio.target.keys import Keys

    async def run() -> T:
        database = open_database(cloud_home(), url)
        try:
            return await work(Keys(database))
        finally:
            await database.close()

    return asyncio.run(run())
