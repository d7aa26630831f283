"""A snapshot, played into a second terminal, must match a terminal that saw every byte."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyghostty import Terminal

from studio.terminal.screen import Screen
from studio.terminal.screen.cells import read_row

COLS, ROWS = 12, 5
MODES = (1, 6, 7, 25, 66, 1000, 1002, 1004, 1006, 1049, 2004)


def visible(terminal: Terminal) -> object:
    top = terminal.get("scrollback_rows", "size_t")
    cells = [
        [cell._replace(text=cell.text or " ") for cell in read_row(terminal, top + y).cells]
        for y in range(terminal.size[1])
    ]
    return cells, terminal.cursor, [mode for mode in MODES if terminal.mode(mode)]


def restored_and_direct(before: bytes, after: bytes = b"") -> tuple[Terminal, Terminal]:
    screen, restored, direct = Screen(COLS, ROWS), Terminal(COLS, ROWS), Terminal(COLS, ROWS)
    screen.feed(before)
    restored.feed(b"stale\x1b[?1049h\x1b[?1002h\x1b[31mtext\x1b]0;cut off")
    restored.feed(screen.capture()() + after)
    direct.feed(before + after)
    return restored, direct


CASES = {
    "empty": ("", "x"),
    "blank rows at the bottom": ("line\r\n" * 9, "$ "),
    "cleared above scrollback": ("line\r\n" * 9 + "\x1b[H\x1b[2J$ ", "ls"),
    "wrapped across the top": ("x" * 70, "y"),
    "about to wrap": ("x" * COLS, "y"),
    "wide at the edge": ("x" * (COLS - 1) + "漢字e\u0301", "y"),
    "rows of colour alone": ("\x1b[44m\x1b[2J\x1b[48;2;1;2;3m\x1b[K\x1b[3;1Hx", "y"),
    "a gap after styled text": ("\x1b[41;4:3;1ma\x1b[3Cb", "c"),
    "links": ("\x1b]8;;https://example.test\x1b\\link\x1b]8;;\x1b\\ text", "!"),
    "scrolling region": ("top\x1b[2;4r\x1b[4;1Ha", "\nb\nc"),
    "origin mode": ("\x1b[2;4r\x1b[?6h\x1b[2;3Ha", "b"),
    "saved cursor": ("ab\x1b[32m\x1b7\x1b[0m\x1b[4;4Hc", "\x1b8d"),
    "insert mode, no wrap": ("abc\r\x1b[4h\x1b[?7l", "x" * 20),
    "line drawing": ("\x1b(0lq", "k\x1b(Bk"),
    "full screen": ("$ vi\r\n\x1b[?1049h\x1b[?1h\x1b=\x1b[?1002;1006;2004h\x1b[?25l\x1b[3;3Hhi", "!"),
    "full screen, then left": ("old\r\n" * 9 + "$ vi\r\n\x1b[?1049h\x1b[31m\x1b[Hfile", "\x1b[?1049l$ "),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_a_snapshot_restores_the_screen_and_later_output_lands_right(before: str, after: str) -> None:
    restored, direct = restored_and_direct(before.encode(), after.encode())
    assert visible(restored) == visible(direct)
    assert restored.contents() == direct.contents()
    assert [restored.style(x, 0) for x in range(COLS)] == [direct.style(x, 0) for x in range(COLS)]


def test_a_snapshot_can_be_cut_at_any_byte() -> None:
    output = "a\x1b[1;31m漢\x1b]0;title\x07🙂\x1b[?1049h\x1b[2;2Hé\x1b[?1049lz".encode()
    for cut in range(len(output)):
        restored, direct = restored_and_direct(output[:cut], output[cut:])
        assert visible(restored) == visible(direct), cut


PIECES = ["word ", "漢", "x" * 11, "\r\n", "\n", "\t", "\b", "\x1bM", "\x1b7", "\x1b8"] + [
    f"\x1b[{code}"
    for code in (
        "0m",
        "1;44m",
        "7m",
        "K",
        "1K",
        "2J",
        "H",
        "3;7H",
        "5;12H",
        "2P",
        "L",
        "2;4r",
        "r",
        "?1049h",
        "?1049l",
    )
]


@settings(deadline=None, max_examples=300, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_mix_of_text_and_sequences_is_restored(pieces: list[str]) -> None:
    restored, direct = restored_and_direct("".join(pieces).encode())
    assert visible(restored) == visible(direct)


def test_thousands_of_lines_of_scrollback_are_kept() -> None:
    screen = Screen(120, 30)
    screen.feed(b"".join(b"line %d\r\n" % n for n in range(9000)))
    assert b"line 0\r\n" in screen.capture()()


@pytest.mark.parametrize("length", [500_000, 3_000_000])
def test_a_sequence_that_never_ends_does_not_prevent_a_snapshot(length: int) -> None:
    restored, _ = restored_and_direct(b"before\x1b]52;c;" + b"A" * length)
    assert restored.text() == "before"


def test_the_cursor_keeps_its_shape() -> None:
    screen = Screen(COLS, ROWS)
    screen.feed(b"\x1b[5 q")
    assert b"\x1b[5 q" in screen.capture()()


def test_queries_are_answered_in_order_with_the_viewers_colours() -> None:
    screen = Screen(COLS, ROWS)
    screen.set_colors((b"\x00\x00\x00", b"\xff\xff\xff"))
    assert screen.feed(b"ab\x1b]11;?\x07\x1b[6n") == b"\x1b]11;rgb:ffff/ffff/ffff\x07\x1b[1;3R"


def test_features_that_the_browser_lacks_are_not_advertised() -> None:
    screen = Screen(COLS, ROWS)
    assert screen.feed(b"\x1b[?u\x1b[>q\x1b_Gi=1,a=q;\x1b\\\x1b]52;c;?\x07") == b""
    assert screen.feed(b"\x1b[?2027$p\x1b[?2004$p") == b"\x1b[?2027;0$y\x1b[?2004;2$y"
