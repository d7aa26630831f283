"""`ctx.shared`: the state that lasts for a whole run."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import Any

from studio.sdk.errors import NotJsonError
from studio.sdk.values import MAX_SHARED_BYTES, to_json


class Shared(MutableMapping[str, Any]):
    """A dict of JSON values whose compact JSON is at most 262,144 bytes. A refused write changes nothing.

    A value is copied as it goes in. One changed in place afterwards is measured when the step returns.
    """

    def __init__(self, values: dict[str, Any] | None = None) -> None:
        self._values = values or {}

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def __delitem__(self, key: str) -> None:
        del self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def update(self, other: Any = (), /, **more: Any) -> None:
        changes = dict(other, **more)
        if not all(isinstance(key, str) for key in changes):
            raise NotJsonError("The keys of ctx.shared must be text.")
        candidate = to_json({**self._values, **changes}, "ctx.shared", MAX_SHARED_BYTES)
        self._values.update({key: candidate[key] for key in changes})

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self._values:
            self[key] = default
        return self[key]

    def snapshot(self) -> dict[str, Any]:
        """A copy of everything in it."""
        copy: dict[str, Any] = to_json(self._values, "ctx.shared", MAX_SHARED_BYTES)
        return copy
