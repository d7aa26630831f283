"""Which of Ghostty's answers to a program's queries are passed on.

The headless screen answers, never a viewer, so a query gets one answer however many are attached. But it
is xterm.js that draws and sends keys, so nothing that only Ghostty can do is advertised.
"""

import re

from studio.terminal.screen.snapshot import (
    ALTERNATE_SCREEN_MODES,
    MODES_OFF_AT_RESET,
    MODES_ON_AT_RESET,
    ORIGIN_MODE,
)

# Device attributes, status, cursor position, ANSI modes, settings, and the default colours.
PASSED = re.compile(rb"\x1b\[[?>]?[\d;]*[cR]|\x1b\[0n|\x1b\[[\d;]+\$y|\x1bP[01]\$r|\x1b\]1[01];")
PRIVATE_MODE_REPORT = re.compile(rb"\x1b\[\?(\d+);\d\$y")
SYNCHRONIZED_OUTPUT = 2026
KNOWN_MODES = {
    *ALTERNATE_SCREEN_MODES,
    *MODES_OFF_AT_RESET,
    *MODES_ON_AT_RESET,
    ORIGIN_MODE,
    SYNCHRONIZED_OUTPUT,
}


def as_xterm(reply: bytes) -> bytes:
    if report := PRIVATE_MODE_REPORT.fullmatch(reply):
        return reply if int(report[1]) in KNOWN_MODES else b"\x1b[?%s;0$y" % report[1]
    return reply if PASSED.match(reply) else b""
