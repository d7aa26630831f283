import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from studio.sdk import NotJsonError, TooLargeError
from studio.sdk.shared import Shared

QUOTA = 262_144
ROOM = QUOTA - len('{"k":""}')


def test_the_quota_is_inclusive_and_exact():
    shared = Shared()
    shared["k"] = "x" * ROOM
    with pytest.raises(TooLargeError, match="262,145 bytes"):
        shared["k"] = "x" * (ROOM + 1)
    assert shared == {"k": "x" * ROOM}


def test_the_quota_counts_utf8_bytes_and_every_key():
    shared = Shared()
    shared["k"] = "é" * (ROOM // 2)
    with pytest.raises(TooLargeError):
        shared["other"] = 1
    assert list(shared) == ["k"]


def test_an_update_is_all_or_nothing():
    shared = Shared()
    with pytest.raises(TooLargeError):
        shared.update(small=1, large="x" * QUOTA)
    assert shared == {}


@pytest.mark.parametrize("value", [object(), {1, 2}, b"bytes", float("nan"), "\ud800"])
def test_what_is_not_json_is_refused(value):
    with pytest.raises(NotJsonError):
        Shared()["k"] = value


def test_deep_nesting_and_cycles_are_refused():
    nested = []
    for _ in range(100):
        nested = [nested]
    with pytest.raises(TooLargeError, match="nested"):
        Shared()["k"] = nested
    nested.append(nested)
    with pytest.raises(NotJsonError):
        Shared()["k"] = nested


def test_a_model_is_stored_as_json_and_values_change_in_place():
    class Point(BaseModel):
        x: int

    shared = Shared()
    shared["point"] = Point(x=1)
    shared.setdefault("seen", []).append("a")
    assert shared.snapshot() == {"point": {"x": 1}, "seen": ["a"]}


@settings(deadline=None)
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text(),
        lambda s: st.lists(s) | st.dictionaries(st.text(), s),
        max_leaves=10,
    )
)
def test_any_json_fits_exactly_up_to_the_quota(value):
    used = len(json.dumps({"v": value, "k": ""}, separators=(",", ":"), ensure_ascii=False).encode())
    shared = Shared()
    shared.update(v=value, k="x" * (QUOTA - used))
    with pytest.raises(TooLargeError):
        shared["k"] += "x"
    assert shared["v"] == value
