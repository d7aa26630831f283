"""A target's operations, and who calls them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.errors import ForbiddenError
from studio.operations.registry import MAX_BODY_BYTES, Handler, Method, Operation, Request
from studio.target.records import KeyScope

if TYPE_CHECKING:
    from studio.target.target import Target

TARGET_OPERATIONS: dict[str, Operation] = {}
FORWARDED: list[Operation] = []


@dataclass(frozen=True)
class KeyHolder:
    target: Target
    scope: KeyScope

    def require_full_rights(self) -> None:
        if self.scope != "deploy":
            raise ForbiddenError("run_key", "This is a run-only key. That needs a deploy key.")

    def mask(self, text: str) -> str:
        return self.target.runtime.vault.mask_text(text)


class AgentName(Request):
    agent: str


def target_operation(
    method: Method,
    path: str,
    *,
    for_run_keys: bool = False,
    forwarded: bool = False,
    max_body_bytes: int = MAX_BODY_BYTES,
) -> Callable[[Handler], Handler]:
    """The Studio serves a `forwarded` one too, with a `target` field, and with an address as its `agent`."""

    def register(handler: Handler) -> Handler:
        made = Operation.of(
            handler, method, path, needs_full_rights=not for_run_keys, max_body_bytes=max_body_bytes
        )
        TARGET_OPERATIONS[made.name] = made
        if forwarded:
            FORWARDED.append(made)
        return handler

    return register
