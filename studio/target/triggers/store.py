"""The triggers of deployed agents: those that their code declares, and those added by hand."""

import base64
import secrets
import time
from collections import Counter, defaultdict
from functools import partial
from typing import Any

import sqlalchemy as sa

from studio.errors import ConflictError, InvalidError, NotFoundError
from studio.runtime.ledger.book import Ledger, Page
from studio.runtime.programs import Listener
from studio.runtime.store.database import Row
from studio.runtime.store.deployment_tables import deployments
from studio.runtime.store.tables import agents
from studio.runtime.store.trigger_tables import triggers
from studio.runtime.vault import digest
from studio.target.deployments import LIVE_PINS, pin_from
from studio.target.triggers import timing
from studio.target.triggers.receipts import Arrival, record
from studio.target.triggers.records import NewTrigger, TriggerBrief, TriggerInfo
from studio.worker.protocol import Definition, TriggerDefinition

WEBHOOK_PATH = "/webhooks/{id}"

_WITH_LIVE = sa.select(triggers, deployments.c.live).join(
    deployments, deployments.c.agent_id == triggers.c.agent_id
)
CURRENT = _WITH_LIVE.where(~triggers.c.retired).order_by(triggers.c.created_at, triggers.c.id)
_OF_AGENT = triggers.c.agent_id == sa.bindparam("agent")
_ONE = CURRENT.where(_OF_AGENT, triggers.c.id == sa.bindparam("trigger"))
_OF_LIVE_AGENTS = (
    CURRENT.add_columns(agents.c.name)
    .join(agents, agents.c.id == triggers.c.agent_id)
    .where(deployments.c.live.is_not(None))
)
_LISTENERS = (
    LIVE_PINS.add_columns(triggers.c.id)
    .join(triggers, triggers.c.agent_id == deployments.c.agent_id)
    .where(triggers.c.kind == "event", triggers.c.value == sa.bindparam("type"))
    .where(~triggers.c.paused, ~triggers.c.retired)
    .order_by(agents.c.name, triggers.c.created_at)
)
UPDATE = triggers.update().where(triggers.c.id == sa.bindparam("trigger"))


class Triggers:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._rows = ledger.database.rows

    def of(self, agent_id: int) -> list[TriggerInfo]:
        return [self._info(row) for row in self._rows(CURRENT.where(_OF_AGENT), {"agent": agent_id})]

    def briefs(self) -> dict[str, list[TriggerBrief]]:
        """By the name of each deployed agent."""
        found = defaultdict(list)
        for row in self._rows(_OF_LIVE_AGENTS):
            found[row.name].append(_brief(row))
        return found

    def listeners(self, event_type: str, slack_link: str | None = None) -> list[Listener]:
        """An agent that listens twice for a type still starts once."""
        found = {}
        for row in self._rows(_LISTENERS, {"type": event_type}):
            arrival = Arrival(
                row.agent_id, "slack" if slack_link else "event", event_type, row.id, slack_link
            )
            found[row.agent_id] = Listener(pin_from(row), partial(_leave_receipt, arrival))
        return list(found.values())

    def follow_code(self, page: Page, agent_id: int, definition: Definition | None) -> None:
        if definition is not None:
            in_code = sa.and_(triggers.c.agent_id == agent_id, triggers.c.code_key.is_not(None))
            page.execute(triggers.update().where(in_code), {"retired": True})
            seen: Counter[str] = Counter()
            for each in definition["triggers"]:
                seen[alike := digest(each["kind"], each["value"], each["timezone"])] += 1
                key = f"{alike}-{seen[alike]}"
                revive = triggers.update().where(in_code, triggers.c.code_key == key)
                values = {"retired": False, "input": page.vault.seal(each["input"])}
                if not page.execute(revive, values).rowcount:
                    _insert(page, agent_id, each, code_key=key)
        _arm(page, agent_id)

    async def add(self, agent_id: int, given: TriggerDefinition) -> NewTrigger:
        kind, value = given["kind"], given["value"]
        secret = _new_secret() if kind == "webhook" else None

        def write(page: Page) -> Row:
            twin = CURRENT.where(_OF_AGENT, triggers.c.kind == kind, triggers.c.value == value)
            if kind in ("event", "webhook") and page.execute(twin, {"agent": agent_id}).first():
                raise ConflictError("already_exists", f"The agent already has the {kind} trigger {value!r}.")
            trigger_id = _insert(page, agent_id, given, secret=secret and page.vault.encrypt(secret))
            _arm(page, agent_id)
            return _find(page, agent_id, trigger_id)

        return NewTrigger(**vars(self._info(await self._ledger.write(write))), secret=secret)

    async def set_paused(self, agent_id: int, trigger_id: str, paused: bool) -> TriggerInfo:
        def write(page: Page) -> Row:
            page.execute(UPDATE, {"trigger": _find(page, agent_id, trigger_id).id, "paused": paused})
            _arm(page, agent_id)
            return _find(page, agent_id, trigger_id)

        return self._info(await self._ledger.write(write))

    async def remove(self, agent_id: int, trigger_id: str) -> None:
        def write(page: Page) -> None:
            if _find(page, agent_id, trigger_id).code_key:
                message = "The agent's code declares this trigger. Pause it, or take it out and deploy."
                raise ConflictError("declared_in_code", message)
            page.execute(triggers.delete().where(triggers.c.id == trigger_id))

        await self._ledger.write(write)

    async def rotate(self, agent_id: int, trigger_id: str, overlap: float) -> NewTrigger:
        secret = _new_secret()

        def write(page: Page) -> Row:
            if (row := _find(page, agent_id, trigger_id)).kind != "webhook":
                raise InvalidError("invalid_request", "Only a webhook has a secret.")
            old = row.secret if overlap else None
            kept = {"old_secret": old, "old_secret_until": time.time() + overlap if old else None}
            page.execute(UPDATE, {"trigger": trigger_id, "secret": page.vault.encrypt(secret), **kept})
            return _find(page, agent_id, trigger_id)

        return NewTrigger(**vars(self._info(await self._ledger.write(write))), secret=secret)

    def _info(self, row: Row) -> TriggerInfo:
        return TriggerInfo(
            **vars(_brief(row)),
            id=row.id,
            value=row.value,
            timezone=row.timezone,
            input=self._ledger.vault.show(row.input),
            in_code=row.code_key is not None,
            path=WEBHOOK_PATH.format(id=row.id) if row.kind == "webhook" else None,
            has_secret=row.secret is not None,
            old_secret_until=row.old_secret_until if is_overlapping(row) else None,
            created_at=row.created_at,
        )


def is_overlapping(row: Row) -> bool:
    return row.old_secret is not None and time.time() < row.old_secret_until


def label_of(row: Row) -> str:
    return timing.in_words(row.kind, row.value, row.timezone)


def _brief(row: Row) -> TriggerBrief:
    return TriggerBrief(row.kind, label_of(row), row.paused, row.next_fire)


def _leave_receipt(arrival: Arrival, page: Page, run_id: str, payload: Any) -> None:
    record(page, arrival, run_id, payload)


def _insert(page: Page, agent_id: int, given: TriggerDefinition, **more: str | None) -> str:
    trigger_id = f"trg_{secrets.token_hex(8)}"
    what = {"kind": given["kind"], "value": given["value"], "timezone": given["timezone"] or None}
    state = {"input": page.vault.seal(given["input"]), "retired": False, "paused": False}
    page.execute(
        triggers.insert(),
        {"id": trigger_id, "agent_id": agent_id, "created_at": time.time(), **what, **state, **more},
    )
    return trigger_id


def _arm(page: Page, agent_id: int) -> None:
    """One that stays armed keeps its next fire, so a deploy loses none. Any other counts from now."""
    for row in page.execute(_WITH_LIVE.where(_OF_AGENT), {"agent": agent_id}).all():
        due = None
        if row.live and not (row.paused or row.retired):
            due = row.next_fire or timing.next_fire(row.kind, row.value, row.timezone, time.time())
        if due != row.next_fire:
            page.execute(UPDATE, {"trigger": row.id, "next_fire": due})


def _find(page: Page, agent_id: int, trigger_id: str) -> Row:
    if (row := page.execute(_ONE, {"agent": agent_id, "trigger": trigger_id}).first()) is None:
        raise NotFoundError("unknown_trigger", f"This agent has no trigger {trigger_id!r}.")
    return row


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
