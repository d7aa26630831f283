"""What is deployed on a target, who may reach it, and which targets a Studio knows."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, Table, Text

from studio.runtime.store.tables import metadata

deployments = Table(
    "deployments",
    metadata,
    Column("agent_id", Integer, ForeignKey("agents.id"), primary_key=True),
    Column("live", Text),
    Column("deployed_at", Double),
    # Whose agent has this name here. See `Provenance`.
    Column("origin", Text, nullable=False),
    Column("repository", Text),
    Column("source", Text, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("agent_id", Integer, ForeignKey("agents.id"), primary_key=True),
    Column("revision", Text, ForeignKey("revisions.id"), primary_key=True),
    Column("environment", Text, nullable=False),
    Column("graph", Text, nullable=False),
    Column("definition", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # When it last went live other than by a rollback. None for a draft.
    Column("deployed_at", Double),
    Column("previous", Text),  # The revision that it then took over from.
    Column("staged_secrets", Text),  # Encrypted.
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

targets = Table(
    "targets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("key", Text, nullable=False),  # Encrypted.
    Column("is_current", Boolean, nullable=False),
    Column("deployments", Text, nullable=False),  # As last seen.
)
