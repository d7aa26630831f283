import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from studio.errors import StudioError
from studio.runtime.store.database import Database
from studio.runtime.store.migrations.upgrade import upgrade
from studio.runtime.store.schema import SCHEMA_VERSION, metadata
from studio.runtime.store.tables import blobs


def test_the_migrations_build_the_tables_that_the_code_uses():
    engine = sa.create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection)
        context = MigrationContext.configure(connection)
        assert (compare_metadata(context, metadata), context.get_current_revision()) == ([], SCHEMA_VERSION)
    engine.dispose()


async def test_a_failed_write_undoes_only_itself(tmp_path):
    database = Database(tmp_path / "studio.db")
    effects = []

    def write(name):
        def work(tx):
            tx.execute(blobs.insert(), {"hash": name, "content": b""})
            tx.effects.append(lambda: effects.append(name))
            if name == "bad":
                raise KeyError(name)

        return database.write(work)

    with database.engine.connect():  # Holds the writer up, so that they share a transaction.
        writes = [write(name) for name in ("a", "b", "bad", "c")]
    results = await asyncio.gather(*writes, return_exceptions=True)
    assert [type(each) for each in results] == [type(None), type(None), KeyError, type(None)]
    assert effects == [row.hash for row in database.rows(sa.select(blobs))] == ["a", "b", "c"]
    await database.close()


async def test_a_newer_or_damaged_database_is_refused_and_left_alone(tmp_path):
    await Database(path := tmp_path / "studio.db").close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StudioError, match="newer Agent Studio"):
        Database(path)
    (damaged := tmp_path / "damaged.db").write_text("not a database " * 100)
    with pytest.raises(StudioError, match="cannot be opened"):
        Database(damaged)
    assert damaged.read_text() == "not a database " * 100
