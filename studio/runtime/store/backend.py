"""What differs between SQLite and PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]


class Backend(Protocol):
    engine: sa.Engine
    """For DBOS."""

    def transact(self, work: Callable[[sa.Connection], T]) -> T:
        """Commit `work` once, with no other writer in between. It may be called again after a rollback."""

    def snapshot(self) -> AbstractContextManager[sa.Connection]: ...

    def rows(self, statement: sa.Executable, values: Any) -> list[Row]: ...

    def close(self) -> None: ...
