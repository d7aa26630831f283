"""What starts deployed agents with no one at the keyboard."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text

from studio.runtime.store.tables import metadata

triggers = Table(
    "triggers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("paused", Boolean, nullable=False),
    Index("triggers_by_value", "kind", "value"),
)
