"""Rows redrawn cell by cell.

Ghostty's own formatter is meant for copying text: it drops rows that hold only a background colour, drops
links, and paints a gap in the style of the text before it. That will do for old scrollback, but a
full-screen program redraws only what it changes, so the visible rows must be exact.
"""

from collections.abc import Callable
from itertools import groupby
from typing import Any, NamedTuple

from pyghostty import Terminal, ffi, lib

ATTRIBUTES = {
    "bold": "1",
    "faint": "2",
    "italic": "3",
    "blink": "5",
    "inverse": "7",
    "invisible": "8",
    "strikethrough": "9",
    "overline": "53",
}
COLORS = {"fg": 38, "bg": 48, "underline_color": 58}
PLAIN = "\x1b[0m"


class Cell(NamedTuple):
    """`text` is empty where nothing was printed. `pen` is an SGR sequence."""

    text: str
    pen: str
    link: str
    width: int


class Row(NamedTuple):
    cells: list[Cell]
    wraps: bool


def read_row(terminal: Terminal, y: int) -> Row:
    """`y` counts from the top of the scrollback."""
    ref, packed = terminal.ref(0, y, "screen"), ffi.new("GhosttyCell*")
    # Equal bits mean an equal cell, except that links and combining marks are stored beside it.
    seen: dict[int, Cell] = {}
    pens: dict[int, str] = {}
    cells: list[Cell] = []
    x, cols = 0, terminal.size[0]
    while x < cols:
        ref.x = x
        lib.ghostty_grid_ref_cell(ref, packed)
        cell = seen.get(packed[0])
        if cell is None:
            cell = _read_cell(terminal, ref, packed[0], y, pens)
            if not cell.link and len(cell.text) < 2:
                seen[packed[0]] = cell
        cells.append(cell)
        x += cell.width
    row, wraps = ffi.new("GhosttyRow*"), ffi.new("bool*")
    lib.ghostty_grid_ref_row(ref, row)
    lib.ghostty_row_get(row[0], lib.GHOSTTY_ROW_DATA_WRAP, wraps)
    return Row(cells, wraps[0])


def draw(rows: list[Row]) -> bytes:
    """Starts at the left edge. Wrapped rows wrap again, so that they still reflow and copy as one line."""
    out = []
    continues = False
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        cells = list(row.cells)
        wraps = following is not None and row.wraps
        # Only printing makes a terminal wrap, so both sides of the break need a character.
        if continues:
            cells[0] = _printed(cells[0])
        if wraps and following and following.cells[0].width == 1:
            cells[-1] = _printed(cells[-1])
        elif wraps and len(cells) > 1:
            cells[-2] = _printed(cells[-2])
        out.append(_draw_cells(cells))
        if following and not wraps:
            out.append("\r\n")
        continues = wraps
    return "".join(out).encode(errors="replace")


def _printed(cell: Cell) -> Cell:
    return cell._replace(text=cell.text or " ")


def _draw_cells(cells: list[Cell]) -> str:
    out = []
    for (printed, pen, link), group in groupby(cells, lambda cell: (bool(cell.text), cell.pen, cell.link)):
        run = list(group)
        text = "".join(cell.text for cell in run) if printed else f"\x1b[{len(run)}X\x1b[{len(run)}C"
        if link:
            text = f"\x1b]8;;{link}\x1b\\{text}\x1b]8;;\x1b\\"
        out.append(text if pen == PLAIN else pen + text + PLAIN)
    return "".join(out)


def _read_cell(terminal: Terminal, ref: Any, packed: int, y: int, pens: dict[int, str]) -> Cell:
    tag = _field(packed, "CONTENT_TAG", "GhosttyCellContentTag")
    if tag == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return Cell("", f"\x1b[{_color(48, 'palette', _field(packed, 'COLOR_PALETTE', 'uint8_t'))}m", "", 1)
    if tag == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        rgb = ffi.new("GhosttyColorRgb*")
        lib.ghostty_cell_get(packed, lib.GHOSTTY_CELL_DATA_COLOR_RGB, rgb)
        return Cell("", f"\x1b[{_color(48, 'rgb', (rgb.r, rgb.g, rgb.b))}m", "", 1)
    style = _field(packed, "STYLE_ID", "uint16_t")
    if style not in pens:
        pens[style] = _pen(terminal.style(ref.x, y, "screen")) if style else PLAIN
    text = "".join(map(chr, _array(lib.ghostty_grid_ref_graphemes, ref, "uint32_t")))
    link = bytes(_array(lib.ghostty_grid_ref_hyperlink_uri, ref, "uint8_t")).decode(errors="replace")
    wide = _field(packed, "WIDE", "GhosttyCellWide") == lib.GHOSTTY_CELL_WIDE_WIDE
    return Cell(text, pens[style], link, 2 if wide else 1)


def _array(read: Callable[..., int], ref: Any, ctype: str) -> list[int]:
    count = ffi.new("size_t*")
    read(ref, ffi.NULL, 0, count)
    if not count[0]:
        return []
    items = ffi.new(f"{ctype}[]", count[0])
    read(ref, items, len(items), count)
    return list(items)


def _field(packed: int, name: str, ctype: str) -> int:
    value = ffi.new(f"{ctype}*")
    lib.ghostty_cell_get(packed, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), value)
    return int(value[0])


def _pen(style: dict[str, Any]) -> str:
    codes = [code for name, code in ATTRIBUTES.items() if style[name]]
    if style["underline"]:
        codes.append(f"4:{style['underline']}")
    codes += [_color(code, *style[name]) for name, code in COLORS.items() if style[name]]
    return f"\x1b[{';'.join(codes)}m"


def _color(code: int, space: str, value: Any) -> str:
    return f"{code};5;{value}" if space == "palette" else f"{code};2;{';'.join(map(str, value))}"
