"""What starts deployed agents by itself."""

import secrets

from studio.runtime.ledger.book import Page
from studio.runtime.programs import Listener
from studio.runtime.store.database import Database
from studio.runtime.store.deployment_tables import deployments
from studio.runtime.store.trigger_tables import triggers
from studio.target.deployments import LIVE_PINS, pin_from
from studio.worker.protocol import Definition


class Triggers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def follow_code(self, page: Page, agent_id: int, definition: Definition | None) -> None:
        page.execute(triggers.delete().where(triggers.c.agent_id == agent_id))
        for each in definition["triggers"] if definition else ():
            page.execute(
                triggers.insert(), {"id": secrets.token_hex(8), "agent_id": agent_id, "paused": False, **each}
            )

    def listeners(self, event_type: str) -> list[Listener]:
        listening = triggers.select().with_only_columns(triggers.c.agent_id)
        listening = listening.where(
            triggers.c.kind == "event", triggers.c.value == event_type, ~triggers.c.paused
        )
        return [
            Listener(pin_from(row))
            for row in self._database.rows(LIVE_PINS.where(deployments.c.agent_id.in_(listening)))
        ]
