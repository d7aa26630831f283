"""The values that may pass between steps: JSON, within stated limits."""

from __future__ import annotations

import dataclasses
import json
import math
import re
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from studio.sdk.errors import NotJsonError, RuleError, TooLargeError

MAX_PAYLOAD_BYTES = 1024 * 1024
MAX_SHARED_BYTES = 262_144
MAX_DEPTH = 100
MAX_NAME_LENGTH = 256
MAX_SECONDS = 10 * 365 * 86_400
_HIDDEN = re.compile(r"Secret\w*\(b?'\*{10}'\)")


def to_json(value: Any, what: str, limit: int = MAX_PAYLOAD_BYTES) -> Any:
    """A copy of `value` as plain JSON data. Its size is that of its compact JSON in UTF-8."""
    try:
        text = _ENCODER.encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise NotJsonError(f"{what} is not JSON: {error}.") from None
    if len(text) > limit:
        raise TooLargeError(f"{what} is {len(text):,} bytes of JSON; the limit is {limit:,}.")
    data = json.loads(text)
    if text.count(b"[") + text.count(b"{") > MAX_DEPTH and _is_too_deep(data):
        raise TooLargeError(f"{what} is nested more than {MAX_DEPTH} levels deep.")
    return data


def check_name(value: object, what: str) -> str:
    if not (isinstance(value, str) and 0 < len(value) <= MAX_NAME_LENGTH and value.isprintable()):
        raise RuleError(f"{what} must be text of 1 to {MAX_NAME_LENGTH} printable characters.")
    return value


def check_seconds(value: object, what: str) -> float:
    if not (isinstance(value, (int, float)) and math.isfinite(value) and 0 <= value <= MAX_SECONDS):
        raise RuleError(f"{what} must be a number of seconds, from 0 to ten years, not {value!r}.")
    return float(value)


def _from_model(value: object) -> Any:
    if isinstance(value, BaseModel) or (dataclasses.is_dataclass(value) and not isinstance(value, type)):
        data = to_jsonable_python(value, by_alias=True)
        if "*" * 10 in str(data) and _HIDDEN.search(
            repr(value.model_dump() if isinstance(value, BaseModel) else value)
        ):
            raise TypeError("it holds a SecretStr, which would arrive as stars; read secrets from os.environ")
        return data
    kind = type(value).__name__
    raise TypeError(f"it holds a {kind}; use dicts, lists, text, numbers, or a pydantic model")


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for each in members for item in each if isinstance(item, (dict, list))]
    return bool(level)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_from_model)
