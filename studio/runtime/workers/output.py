"""What one attempt prints and logs."""

import json
import time
from bisect import bisect_right
from typing import Any

from studio.runtime.secret_rules import MAX_VALUE_BYTES
from studio.runtime.vault import Vault
from studio.worker.protocol import LOG_MARK

KEPT_BYTES = 256 * 1024
KEPT_LINES = 4_000
FLOOD_BYTES = 8 * 1024 * 1024
_LEVELS = ("debug", "info", "warning", "error")


class Output:
    def __init__(self) -> None:
        self.size = 0
        self._data = bytearray()
        self._offsets: list[int] = []
        self._times: list[float] = []

    def add(self, chunk: bytes) -> None:
        # A little more is held than is kept, so that a secret across the cut is still whole when masked.
        if self.size < KEPT_BYTES + MAX_VALUE_BYTES:
            self._offsets.append(self.size)
            self._times.append(time.time())
            self._data += chunk
        self.size += len(chunk)

    def last_lines(self) -> str:
        """Whole lines only, for a message that is masked later."""
        lines = self._data.decode(errors="replace").splitlines()[
            : None if len(self._data) == self.size else -1
        ]
        return "\n".join(line for line in lines[-10:] if len(line) < 1000).strip()

    def lines(self, vault: Vault, *, ended: bool = True) -> list[dict[str, Any]]:
        """`LogLine`s' fields. Until the end, half a line is held back: it may be half a secret."""
        lines: list[dict[str, Any]] = []
        offset, size = 0, self.size
        data = bytes(self._data) if ended else self._data[: self._data.rfind(b"\n") + 1]
        for raw in data.removesuffix(b"\n").split(b"\n", KEPT_LINES)[:KEPT_LINES] if data else []:
            at = self._times[bisect_right(self._offsets, offset) - 1]
            text = raw.decode(errors="replace")
            if offset + len(raw) > KEPT_BYTES:
                head = vault.mask_text(text).replace(LOG_MARK, "")[: max(0, min(KEPT_BYTES - offset, 10_000))]
                lines.append({"level": "stdout", "message": head, "at": at})
                break
            lines += [{**line, "at": at} for line in _parse(text)]
            offset += len(raw) + 1
        if offset < (size if size > KEPT_BYTES else len(data)):
            message = (
                f"The log is cut here, at {KEPT_BYTES >> 10} KiB or {KEPT_LINES:,} lines, of {size:,} bytes."
            )
            lines.append({"level": "warning", "message": message, "at": self._times[-1]})
        return lines


def _parse(text: str) -> list[dict[str, Any]]:
    printed, is_logged, record = text.partition(LOG_MARK)
    try:
        level, message, data = json.loads(record) if is_logged else (None, None, None)
    except (ValueError, TypeError, RecursionError):  # Another process wrote into the middle of it.
        level = None
    if level not in _LEVELS:
        return [{"level": "stdout", "message": printed + record}]
    logged = {"level": level, "message": message, "data": data}
    return [{"level": "stdout", "message": printed}, logged] if printed else [logged]
