"""Telling that a file has changed without reading it."""

import os
import time

Stamp = tuple[int, int, int, int]

_CLOCK_TICK_NS = 20_000_000


def stamp(status: os.stat_result) -> Stamp | None:
    """None for a file so fresh that another write in the same clock tick would leave the same stamp."""
    if abs(time.time_ns() - status.st_ctime_ns) < _CLOCK_TICK_NS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
