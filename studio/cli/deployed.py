"""What the commands on a deployed agent's triggers and links have in common."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from studio.cli.clients import Client, address, connect
from studio.cli.options import target_option
from studio.cli.output import json_option, print_json


@dataclass(frozen=True)
class Deployed:
    client: Client
    agent: str
    target: str
    as_json: bool

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        return self.client.call(method, path, agent=self.agent, target=self.target, **arguments)

    def url(self, path: str) -> str:
        """The whole address of a path on the target."""
        for each in self.client.call("GET", "/api/targets"):
            if self.target.rstrip("/") in (each["id"], each["url"], "prod" if each["is_current"] else None):
                return f"{each['url']}{path}"
        return path

    def report(self, result: Any, for_people: Callable[[Any], None]) -> None:
        print_json(result) if self.as_json else for_people(result)


def on_deployed(command: Callable[..., None]) -> Callable[..., None]:
    """PATH, `--target` and `--json`, given to the command as its first argument."""

    @click.argument("path")
    @target_option
    @json_option
    @functools.wraps(command)
    def with_agent(path: str, target: str, as_json: bool, **others: Any) -> None:
        with connect() as client:
            command(Deployed(client, address(path), target, as_json), **others)

    return with_agent
