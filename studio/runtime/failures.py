"""Errors inside the runtime."""

from typing import Any

from studio.errors import InvalidError
from studio.runtime.records import Failure, Frame


class LoadError(InvalidError):
    """An agent could not be snapshotted, given an environment, or imported."""

    def __init__(self, failure: Failure) -> None:
        where = f" ({failure.frames[-1].file}, line {failure.frames[-1].line})" if failure.frames else ""
        super().__init__(failure.code, failure.message + where)
        self.failure = failure


class SupersededError(Exception):
    """The attempt is no longer open, or no longer this executor's, so it may change nothing."""


def failure_from(data: dict[str, Any]) -> Failure:
    return Failure(**{**data, "frames": [Frame(**frame) for frame in data.get("frames", [])]})
