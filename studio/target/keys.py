"""API keys. A deploy key may do everything; a run key may start runs, read them, and answer them."""

import hashlib
import secrets
import time
from dataclasses import asdict

import sqlalchemy as sa

from studio.errors import NotFoundError, UnauthorizedError
from studio.runtime.arguments import checked_name
from studio.runtime.store.database import Database
from studio.runtime.store.deployment_tables import api_keys
from studio.target.records import ApiKey, KeyScope, NewKey

_BY_HASH = sa.select(api_keys.c.scope, api_keys.c.revoked_at).where(api_keys.c.hash == sa.bindparam("hash"))


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, name: str, scope: KeyScope) -> NewKey:
        record = ApiKey(
            f"key_{secrets.token_hex(4)}", checked_name(name, "A key's name"), scope, time.time(), None
        )
        key = f"studio_{scope}_{secrets.token_urlsafe(32)}"
        await self._database.write(
            lambda tx: tx.execute(api_keys.insert(), {**asdict(record), "hash": _hash(key)}).rowcount
        )
        return NewKey(**asdict(record), key=key)

    def all(self) -> list[ApiKey]:
        rows = self._database.rows(sa.select(api_keys).order_by(api_keys.c.created_at))
        return [ApiKey(row.id, row.name, row.scope, row.created_at, row.revoked_at) for row in rows]

    async def revoke(self, key_id: str) -> None:
        first_time = sa.func.coalesce(api_keys.c.revoked_at, time.time())
        statement = api_keys.update().where(api_keys.c.id == key_id).values(revoked_at=first_time)
        if not await self._database.write(lambda tx: tx.execute(statement).rowcount):
            raise NotFoundError("unknown_key", "There is no key with that id. Ids look like key_1a2b3c4d.")

    def scope_of(self, key: str) -> KeyScope:
        for row in self._database.rows(_BY_HASH, {"hash": _hash(key)}):
            if row.revoked_at:
                raise UnauthorizedError(
                    "revoked_key", "This key was revoked. Make one with `studio cloud key create`."
                )
            scope: KeyScope = row.scope
            return scope
        raise UnauthorizedError(
            "bad_key", "The server has no such key. Make one with `studio cloud key create`."
        )


def _hash(key: str) -> str:
    """A key is 256 random bits, so a fast hash is as good as a slow one."""
    return hashlib.sha256(key.encode()).hexdigest()
