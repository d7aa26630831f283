"""Secrets that came with a revision. They reach its own runs, and become the agent's once it is live."""

import json
from dataclasses import asdict

import sqlalchemy as sa

from studio.runtime.ledger.book import Page
from studio.runtime.ledger.lifecycle import Pin
from studio.runtime.runtime import Runtime
from studio.runtime.store.database import Transaction
from studio.runtime.store.deployment_tables import deployments, uploads
from studio.runtime.store.tables import secrets
from studio.target.records import SecretValues
from studio.worker.protocol import Definition

_STAGED = (
    sa.select(uploads.c.revision, uploads.c.staged_secrets)
    .join(deployments, deployments.c.agent_id == uploads.c.agent_id)
    .where(uploads.c.agent_id == sa.bindparam("id"), uploads.c.staged_secrets.is_not(None))
)
_OF_OTHER = _STAGED.where(
    uploads.c.revision == sa.bindparam("which"), deployments.c.live.is_distinct_from(uploads.c.revision)
)
_OF_LIVE = _STAGED.where(deployments.c.live == uploads.c.revision)


class StagedSecrets:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def stage(self, tx: Transaction, pin: Pin, given: SecretValues) -> None:
        cell = self._runtime.vault.encrypt(json.dumps(asdict(given))) if given.values else None
        _set(tx, pin.agent_id, pin.revision, cell)

    def of(self, pin: Pin) -> dict[str, str]:
        for row in self._runtime.ledger.database.rows(_OF_OTHER, {"id": pin.agent_id, "which": pin.revision}):
            staged = self._open(row.staged_secrets)
            self._runtime.vault.learn(
                value for name, value in staged.values.items() if name not in staged.plain
            )
            return staged.values
        return {}

    def promote(self, page: Page, agent_id: int, definition: Definition | None) -> None:
        """They replace nothing."""
        for row in page.execute(_OF_LIVE, {"id": agent_id}).all():
            staged = self._open(row.staged_secrets)
            present = set(
                page.execute(sa.select(secrets.c.name).where(secrets.c.agent_id == agent_id)).scalars()
            )
            missing = {name: value for name, value in staged.values.items() if name not in present}
            self._runtime.secrets.saving(agent_id, missing, staged.plain)(page.tx)
            _set(page.tx, agent_id, row.revision, None)

    def _open(self, cell: str) -> SecretValues:
        return SecretValues(**json.loads(self._runtime.vault.decrypt(cell)))


def _set(tx: Transaction, agent_id: int, revision: str, cell: str | None) -> None:
    this = uploads.c.agent_id == agent_id, uploads.c.revision == revision
    tx.execute(uploads.update().where(*this), {"staged_secrets": cell})
