"""An agent's concurrency limit. A run has a place while it is queued or running, unless it is held.

A run lends its place to its own descendants, or an agent that awaits itself would never end.
"""

import sqlalchemy as sa

from studio.runtime.ledger.book import Page
from studio.runtime.records import ACTIVE
from studio.runtime.store.database import Row
from studio.runtime.store.tables import agents, runs

_AGENT = sa.bindparam("which", type_=sa.Integer)
_LIMIT = sa.select(agents.c.concurrency).where(agents.c.id == _AGENT)
_PLACED = sa.select(runs.c.id).where(runs.c.agent_id == _AGENT, runs.c.status.in_(ACTIVE), ~runs.c.held)
_HELD = (
    sa.select(runs.c.id, runs.c.parent, runs.c.segment)
    .where(runs.c.agent_id == _AGENT, runs.c.status == "queued", runs.c.held)
    .order_by(runs.c.seq)
)
_HELD_KIN = _HELD.where(
    runs.c.origin == "child", runs.c.root.in_(_PLACED.with_only_columns(runs.c.root).correlate(None))
)


def limit_of(page: Page, agent_id: int) -> int | None:
    if (key := ("limit", agent_id)) not in page.tx.known:
        page.tx.known[key] = page.execute(_LIMIT, {"which": agent_id}).scalar()
    limit: int | None = page.tx.known[key]
    return limit


def set_limit(page: Page, agent_id: int, limit: int | None) -> None:
    """Runs that have a place keep it, even above a lower limit."""
    page.execute(agents.update().where(agents.c.id == agent_id), {"concurrency": limit})
    page.tx.known["limit", agent_id] = limit
    if limit is None:
        for run in page.execute(_HELD, {"which": agent_id}).all():
            _give_place(page, run)
    fill(page, agent_id)


def fill(page: Page, agent_id: int) -> None:
    """Give the free places to held runs, oldest first."""
    if (limit := limit_of(page, agent_id)) is None:
        return
    agent = {"which": agent_id}
    placed = set(page.execute(_PLACED, agent).scalars())
    if len(placed) < limit:
        for run in page.execute(_HELD.limit(limit - len(placed)), agent).all():
            _give_place(page, run)
            placed.add(run.id)
    lenders: dict[str, set[str]] = {}
    for run in page.execute(_HELD_KIN, agent).all():
        if run.parent not in lenders:
            lenders[run.parent] = _line_of(page, run.parent)
        if len(placed - lenders[run.parent]) < limit:
            _give_place(page, run)
            placed.add(run.id)


def _give_place(page: Page, run: Row) -> None:
    page.set_status(run.id, "queued", held=False, owner=page.executor)
    page.enqueue(run.id, run.segment)


def _line_of(page: Page, run_id: str) -> set[str]:
    """A run, and those that may be awaiting it."""
    run = page.run(run_id)
    return {run_id, *(_line_of(page, run.parent) if run.origin == "child" else ())}
