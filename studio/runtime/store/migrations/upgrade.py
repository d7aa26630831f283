"""Bring a database up to date, inside the caller's transaction."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from studio.errors import StudioError


def upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        message = f"A newer Agent Studio wrote this home's database ({error}). Upgrade, or set STUDIO_HOME."
        raise StudioError("newer_database", message) from None
