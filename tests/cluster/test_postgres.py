import asyncio
import os
import signal
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from studio.runtime.store.database import Database
from studio.runtime.store.migrations.upgrade import upgrade
from studio.runtime.store.outage import OutageError, outlasts_outages
from studio.runtime.store.postgres import WRITE_LOCK
from studio.runtime.store.schema import metadata
from studio.runtime.store.tables import signals

COUNT = sa.select(sa.func.count()).select_from(signals)
BACKEND = sa.select(sa.func.pg_backend_pid())


@pytest.fixture
def url(postgres, tmp_path):
    return postgres.database_for(tmp_path)


@pytest.fixture
async def database(url):
    yield (database := Database(url))
    await database.close()


def insert(tx):
    row = {"address": "a", "payload": "1", "created_at": 0}
    return tx.execute(signals.insert().returning(signals.c.id), row).scalar()


def test_the_migrations_build_the_tables_that_the_code_uses(url):
    engine = sa.create_engine(url.replace("postgres:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        upgrade(connection)
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engine.dispose()


@pytest.mark.parametrize("took_effect", [True, False])
async def test_a_commit_whose_answer_is_lost_happens_once(database, monkeypatch, took_effect):
    commit, effects = psycopg.Connection.commit, []

    def commit_and_lose_the_connection(connection):
        monkeypatch.undo()
        if took_effect:
            commit(connection)
        connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    def work(tx):
        tx.effects.append(lambda: effects.append("done"))
        return insert(tx)

    monkeypatch.setattr(psycopg.Connection, "commit", commit_and_lose_the_connection)
    written = await database.write(work)
    assert psycopg.Connection.commit is commit
    assert ([row.id for row in database.rows(sa.select(signals))], effects) == ([written], ["done"])


async def test_a_write_waits_out_an_outage_in_which_reads_are_refused(database, postgres):
    postgres.crash()
    write = database.write(insert)
    with pytest.raises(OutageError):
        database.rows(COUNT)
    with pytest.raises(OutageError):
        await database.read(lambda connection: connection.scalar(COUNT))
    await asyncio.to_thread(postgres.start)
    await write
    assert await outlasts_outages(database.read)(lambda connection: connection.scalar(COUNT)) == 1


async def test_a_read_on_the_loop_gives_up_on_a_database_that_hangs(database):
    [[backend]] = database.rows(BACKEND)
    os.kill(backend, signal.SIGSTOP)
    try:
        with pytest.raises(OutageError):
            database.rows(COUNT)
    finally:
        os.kill(backend, signal.SIGCONT)
    assert await outlasts_outages(database.read)(lambda connection: connection.scalar(COUNT)) == 0


async def test_a_writer_that_froze_where_no_timeout_runs_loses_the_lock(database, url):
    with closing(psycopg.connect(url)) as frozen:
        frozen.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        await asyncio.wait_for(database.write(insert), 60)
