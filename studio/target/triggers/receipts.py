"""A receipt is written in the transaction that starts a delivery's run, so neither exists alone."""

import secrets
import time
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from studio.errors import ConflictError, NotFoundError
from studio.runtime.ledger import lifecycle
from studio.runtime.ledger.book import Ledger, Page
from studio.runtime.ledger.lifecycle import NewRun
from studio.runtime.records import Origin
from studio.runtime.store.database import Row
from studio.runtime.store.deployment_tables import deployments
from studio.runtime.store.tables import runs
from studio.runtime.store.trigger_tables import receipts
from studio.target.deployments import LIVE_PINS, pin_from
from studio.target.triggers.records import Accepted, FullReceipt, Receipt, ReceiptKind

_ORIGINS: dict[str, Origin] = {"schedule": "schedule", "once": "schedule", "event": "event", "slack": "event"}
_LIVE_PIN = LIVE_PINS.where(deployments.c.agent_id == sa.bindparam("agent"))
_FIELDS = ("id", "kind", "label", "trigger_id", "link_id", "run_id")
_RECEIPTS: sa.Select[*tuple[Any, ...]] = (
    sa.select(*(receipts.c[name] for name in _FIELDS))
    .add_columns(runs.c.status, receipts.c.replay_of, receipts.c.received_at)
    .select_from(receipts.outerjoin(runs, runs.c.id == receipts.c.run_id))
    .where(receipts.c.agent_id == sa.bindparam("agent"))
)


@dataclass(frozen=True)
class Arrival:
    """Where a delivery came from, and whom it is for."""

    agent_id: int
    kind: ReceiptKind
    label: str
    trigger_id: str | None = None
    link_id: str | None = None
    replay_of: str | None = None


def record(page: Page, arrival: Arrival, run_id: str | None, payload: Any, key: str | None = None) -> bool:
    """False, and nothing is written, if there already is a receipt with this key."""
    receipt_id = f"rcp_{(key or secrets.token_hex(8))[:16]}"
    if key and page.execute(sa.select(receipts.c.id).where(receipts.c.id == receipt_id)).first():
        return False
    values = {"id": receipt_id, "run_id": run_id, "payload": page.vault.seal(payload)}
    page.execute(receipts.insert(), {**vars(arrival), **values, "received_at": time.time()})
    return True


def deliver(page: Page, arrival: Arrival, payload: Any, dedupe_key: str | None = None) -> Accepted:
    """Start the live revision. A payload that it refuses makes a failed run, which can be replayed."""
    if (live := page.execute(_LIVE_PIN, {"agent": arrival.agent_id}).first()) is None:
        raise ConflictError("not_deployed", "The agent is not deployed. Deploy it first.")
    new = NewRun(pin_from(live), payload, _ORIGINS.get(arrival.kind, "webhook"), dedupe_key=dedupe_key)
    run_id, is_new = lifecycle.create(page, new)
    if is_new:
        record(page, arrival, run_id, payload)
    return Accepted("matched" if is_new else "duplicate", [run_id])


def forget_receipts(page: Page, before: float) -> int:
    """Delete those received before this time, and give their number."""
    return page.execute(receipts.delete().where(receipts.c.received_at < before)).rowcount


class Receipts:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    async def page(self, agent_id: int, trigger: str | None, before: str | None, limit: int) -> list[Receipt]:
        """Newest first."""
        query = _RECEIPTS.order_by(receipts.c.seq.desc()).limit(limit)
        if trigger:
            query = query.where(receipts.c.trigger_id == trigger)
        if before:
            query = query.where(receipts.c.seq < self._row(agent_id, before).seq)
        return await self._ledger.database.read(
            lambda connection: [_receipt(row) for row in connection.execute(query, {"agent": agent_id})]
        )

    def get(self, agent_id: int, receipt_id: str) -> FullReceipt:
        row = self._row(agent_id, receipt_id)
        return FullReceipt(**vars(_receipt(row)), payload=self._ledger.vault.show(row.payload))

    async def replay(self, agent_id: int, receipt_id: str) -> Receipt:
        row = self._row(agent_id, receipt_id)
        arrival = Arrival(agent_id, row.kind, row.label, row.trigger_id, row.link_id, receipt_id)
        payload = self._ledger.vault.open(row.payload)

        def write(page: Page) -> Receipt:
            [run_id] = deliver(page, arrival, payload).runs
            newest = _RECEIPTS.where(receipts.c.run_id == run_id).order_by(receipts.c.seq.desc()).limit(1)
            return _receipt(page.execute(newest, {"agent": agent_id}).one())

        return await self._ledger.write(write)

    def _row(self, agent_id: int, receipt_id: str) -> Row:
        query = _RECEIPTS.add_columns(receipts.c.seq, receipts.c.payload).where(receipts.c.id == receipt_id)
        for row in self._ledger.database.rows(query, {"agent": agent_id}):
            return row
        raise NotFoundError("unknown_receipt", f"This agent has no receipt {receipt_id!r}.")


def _receipt(row: Row) -> Receipt:
    return Receipt(*(getattr(row, column.name) for column in _RECEIPTS.selected_columns))
