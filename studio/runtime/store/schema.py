"""Every table. A Studio's database and a target's have the same schema, and each uses its own part."""

import sqlalchemy as sa

from studio.runtime.store import deployment_tables, trigger_tables  # noqa: F401
from studio.runtime.store.tables import metadata

__all__ = ["SCHEMA_VERSION", "metadata", "version"]

SCHEMA_VERSION = "0002"

version = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)
