"""Bytes that bring any terminal of the same size to a screen's state.

They are made from a copy of the screen. Parts of its state (the saved cursor, the shell's screen beneath a
full-screen program) can only be read by acting on it, and a copy can be read off the event loop.
"""

from pyghostty import Terminal

from studio.terminal.screen.cells import draw, read_row
from studio.terminal.screen.native import cursor_shape, format_cursor, format_rows, thaw

CANCEL = b"\x18"  # Ends whichever sequence the receiver was in the middle of.
RESET = CANCEL + b"\x1bc"
# Undoes `format_cursor`: the region, origin mode, pen, link and character set.
NEUTRAL = b"\x1b[r\x1b[?6l\x1b[0m\x1b]8;;\x1b\\\x1b(B\x0f"

ALTERNATE_SCREEN_MODES = (1049, 1047, 47)
ORIGIN_MODE = 6
# The private modes that xterm.js acts on: keys, mouse, focus and paste; and wrapping and cursor visibility.
MODES_OFF_AT_RESET = (1, 9, 45, 66, 1000, 1002, 1003, 1004, 1006, 1016, 2004)
MODES_ON_AT_RESET = (7, 25)
ANSI_MODES = (4, 20)


def render(frozen: bytes) -> bytes:
    with thaw(frozen) as terminal:
        modes = _modes(terminal)
        alternate = terminal.get("active_screen", "GhosttyTerminalScreen")
        screen = _screen(terminal)
        if not alternate:
            return RESET + screen + modes
        switch = next((mode for mode in ALTERNATE_SCREEN_MODES if terminal.mode(mode)), 1049)
        terminal.feed(b"\x1b[?%dl" % switch)
        primary = _text(terminal) + format_cursor(terminal)
        return RESET + primary + b"\x1b[?%dh" % switch + NEUTRAL + screen + modes


def _screen(terminal: Terminal) -> bytes:
    text, cursor = _text(terminal), format_cursor(terminal)
    x, y = terminal.cursor
    terminal.feed(CANCEL + b"\x1b[H")
    if terminal.mode(ORIGIN_MODE):
        cursor += b"\x1b[?6h\x1b[%d;%dH" % (y - terminal.cursor[1] + 1, x + 1)
    terminal.feed(b"\x1b8")
    saved_cursor = format_cursor(terminal) + b"\x1b7"
    return text + saved_cursor + NEUTRAL + cursor


def _text(terminal: Terminal) -> bytes:
    height, top = terminal.size[1], terminal.get("scrollback_rows", "size_t")
    rows = [read_row(terminal, y) for y in range(top, top + height)]
    # The formatter's part must end on a whole line of text, so blank and wrapped rows are taken over.
    while top and len(rows) < 2 * height:
        above = read_row(terminal, top - 1)
        if not above.wraps and any(cell.text for cell in above.cells):
            break
        rows.insert(0, above)
        top -= 1
    history = format_rows(terminal, top) + b"\x1b[0m\r\n" if top else b""
    return history + draw(rows)


def _modes(terminal: Terminal) -> bytes:
    sequences = [b"\x1b[?%dh" % mode for mode in MODES_OFF_AT_RESET if terminal.mode(mode)]
    sequences += [b"\x1b[?%d%s" % (mode, b"h" if terminal.mode(mode) else b"l") for mode in MODES_ON_AT_RESET]
    sequences += [b"\x1b[%dh" % mode for mode in ANSI_MODES if terminal.mode(mode, ansi=True)]
    blinking = terminal.mode(12)
    return b"".join(sequences) + b"\x1b[%d q" % (cursor_shape(terminal) - blinking)
