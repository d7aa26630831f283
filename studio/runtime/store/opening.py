"""Which database a process uses, and whether it is the right one."""

import os
from functools import cache
from pathlib import Path

from studio.errors import ConflictError
from studio.home import Home
from studio.runtime.store.database import Database
from studio.runtime.vault import KEY_VARIABLE, Vault

URL_VARIABLE = "STUDIO_DATABASE_URL"


@cache
def url_from_environment() -> str | None:
    """It is taken out, so that no terminal, installer or other child inherits its password."""
    return os.environ.pop(URL_VARIABLE, None) or None


def open_database(home: Home, file: str, url: str | None = None) -> Database:
    """PostgreSQL at `url`, or else the SQLite `file` in the home. Call it on the loop that will use it."""
    database = Database(url or home.path / file)
    # Local runs must never meet production's, as they would if both were given one URL.
    if url and (user := database.settle("used_as", Path(file).stem)) != Path(file).stem:
        message = (
            f"That database is a {user}'s. A Studio and a target each need their own: see {URL_VARIABLE}."
        )
        raise ConflictError("wrong_database", message)
    return database


def require_own_key(database: Database, home: Home) -> None:
    """With another, this server would fail the runs that it took, and write what no other could read."""
    if database.settle("key_check", check := Vault(home).key_check) != check:
        message = (
            f"The database is encrypted with another key. Set {KEY_VARIABLE} to the one that it was "
            f"first served with, or restore {home.path / 'secret.key'}."
        )
        raise ConflictError("wrong_key", message)
