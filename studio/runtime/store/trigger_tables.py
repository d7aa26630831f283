"""What starts deployed agents with no one at the keyboard."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from studio.runtime.store.tables import metadata

triggers = Table(
    "triggers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("timezone", Text),
    Column("input", Text, nullable=False),
    # What makes it the same trigger in another revision. None for one that was added by hand.
    Column("code_key", Text),
    # The live revision no longer declares it. It is kept, since a rollback may bring it back.
    Column("retired", Boolean, nullable=False),
    Column("paused", Boolean, nullable=False),
    # None unless it will fire: pausing, retiring and undeploying all clear it.
    Column("next_fire", Double),
    Column("secret", Text),  # Encrypted, as is the next.
    Column("old_secret", Text),
    Column("old_secret_until", Double),
    Column("created_at", Double, nullable=False),
    Index("triggers_by_value", "kind", "value"),
    Index("triggers_by_next_fire", "next_fire"),
)

# A receipt may outlive its trigger, its link and its run, so it has no foreign key to them.
receipts = Table(
    "receipts",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("trigger_id", Text),
    Column("link_id", Text),
    Column("run_id", Text),
    Column("replay_of", Text),
    Column("received_at", Double, nullable=False),
    Column("payload", Text, nullable=False),
    Index("receipts_by_agent", "agent_id", "seq"),
    Index("receipts_by_time", "received_at"),
)

links = Table(
    "links",
    metadata,
    Column("id", Text, primary_key=True),
    Column("agent_id", Integer, ForeignKey("agents.id"), nullable=False),
    Column("token", Text, nullable=False, unique=True),
    Column("title", Text, nullable=False),
    Column("per_minute", Integer, nullable=False),
    Column("minute_began", Double, nullable=False),
    Column("used", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
)

link_hooks = Table(
    "link_hooks",
    metadata,
    Column("link_id", Text, ForeignKey("links.id"), primary_key=True),
    Column("provider", Text, primary_key=True),
    Column("secret", Text, nullable=False),  # Encrypted.
)
