"""The form made from an entry step's schema. Each test checks the input that the server really got."""

import json
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.harness import wait_for, write_agent

MODELS = """
    from typing import Literal

    class Address(BaseModel):
        city: str

    class Line(BaseModel):
        sku: str
        quantity: int = 1

    class Tree(BaseModel):
        children: list["Tree"] = []

    class Order(BaseModel):
        customer: str
        number: int | None = None
        weight: float = 1.5
        speed: Literal["slow", "fast"] = "slow"
        gift: bool = False
        address: Address | None = None
        lines: list[Line] = []
        tree: Tree | None = None

    agent = Agent("echo", entry="echo")

    @agent.step(terminal=True)
    def echo(order{annotation}, ctx: Context):
        return terminate()
"""
DEFAULTS = {
    "number": None,
    "weight": 1.5,
    "speed": "slow",
    "gift": False,
    "address": None,
    "lines": [],
    "tree": None,
}


def open_form(page, studio, annotation=": Order"):
    write_agent(studio.root / "echo", MODELS.format(annotation=annotation))
    wait_for(lambda: "echo" in [each["name"] for each in studio.map()["agents"]], "echo on the map")
    expect(page.get_by_role("navigation").first).to_be_visible()
    page.goto(f"{studio.url}/?{urlencode({'project': studio.project, 'agent': 'echo/agent.py:echo'})}")
    press(page, "Run with input")
    return page.get_by_role("dialog", name="Run echo")


@pytest.fixture
def form(page, studio):
    return open_form(page, studio)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def box(scope, name):
    return scope.get_by_role("textbox", name=name, exact=True)


def sent(form, studio):
    press(form, "Run")
    expect(form).to_be_hidden()
    return studio.get_run(studio.call("GET", "/api/runs")[0]["id"])["input"]


def test_nested_objects_lists_and_choices_are_filled_in(form, studio):
    expect(box(form, "customer")).to_be_focused()
    box(form, "customer").fill("Ada\nLovelace")
    form.get_by_role("combobox", name="speed").select_option(label="fast")
    form.get_by_role("checkbox", name="gift").check()
    press(form, "Set address")
    expect(box(form, "city")).to_be_focused()
    box(form, "city").fill("London")
    for sku in ("dropped", "kept"):
        press(form, "Add to lines")
        box(form, "sku").last.fill(sku)
    press(form, "Remove lines 1")
    press(form, "Set tree")
    box(form, "children").fill('[{"children": []}]')

    assert sent(form, studio) == DEFAULTS | {
        "customer": "Ada\nLovelace",
        "speed": "fast",
        "gift": True,
        "address": {"city": "London"},
        "lines": [{"sku": "kept", "quantity": 1}],
        "tree": {"children": [{"children": []}]},
    }


def test_run_locally_asks_once_and_then_uses_the_last_input(page, form, studio):
    press(form, "Cancel")
    press(page, "Run locally")
    box(form, "customer").fill("Ada")
    box(form, "customer").press("ControlOrMeta+Enter")
    expect(page.get_by_role("button", name="See result")).to_be_visible()

    press(page, "Run locally")
    wait_for(lambda: len(studio.call("GET", "/api/runs")) == 2, "a second run")
    expect(page).to_have_url(re.compile(studio.call("GET", "/api/runs")[0]["id"]))
    press(page, "Run with input")
    expect(box(form, "customer")).to_have_value("Ada")


def test_json_goes_to_the_form_and_back_with_nothing_lost(form):
    given = {"customer": 7, "number": 2**63 + 1, "lines": [{"sku": "a", "colour": "red"}], "__proto__": [1.0]}
    press(form, "JSON")
    box(form, "Input as JSON").fill(json.dumps(given))
    press(form, "Form")
    expect(box(form, "number")).to_have_value(str(2**63 + 1))
    expect(box(form, "colour")).to_have_value('"red"')
    press(form, "JSON")
    expect(box(form, "Input as JSON")).to_have_value(json.dumps(given, indent=2))


def test_bad_json_says_where_and_is_kept(form):
    press(form, "JSON")
    for text, reason in [
        ('{\n  "customer": "Ada",\n}', "Line 2, column 20: remove the comma"),
        ("{'customer': 1}", "Line 1, column 2: expected a name in double quotes"),
        ('{"gift": true, "gift": false}', '"gift" is given twice'),
    ]:
        box(form, "Input as JSON").fill(text)
        press(form, "Form")
        expect(form.get_by_role("alert")).to_contain_text(reason)
        expect(box(form, "Input as JSON")).to_have_value(text)


def test_refusals_are_shown_at_their_fields(form, studio):
    press(form, "Add to lines")
    box(form, "quantity").fill("1,5")
    press(form, "Run")
    expect(box(form, "quantity")).to_have_accessible_description(re.compile("Enter a number"))

    box(form, "quantity").fill("1.5")
    press(form, "Run")
    expect(box(form, "quantity")).to_have_accessible_description(re.compile("valid integer"))
    expect(box(form, "sku")).to_have_accessible_description(re.compile("Field required"))
    expect(box(form, "customer")).to_be_focused()
    assert studio.call("GET", "/api/runs") == []


def test_an_unknown_key_is_sent_and_named_by_the_server(form, studio):
    press(form, "JSON")
    box(form, "Input as JSON").fill('{"customer": "Ada", "gfit": true}')
    press(form, "Form")
    press(form, "Run")
    expect(box(form, "gfit")).to_have_accessible_description(re.compile("unknown field"))
    press(form, "Remove gfit")
    assert sent(form, studio) == {"customer": "Ada"}


def test_an_empty_number_is_absent_and_a_large_one_is_exact_both_ways(page, form, studio):
    box(form, "customer").fill("Ada")
    box(form, "weight").fill("")
    box(form, "number").fill("9007199254740993")
    input = sent(form, studio)
    assert "weight" not in input
    assert input["number"] == 9007199254740993
    page.get_by_role("tab", name="Runs").click()
    expect(page.get_by_role("region", name="Input", exact=True)).to_contain_text("9007199254740993")


def test_a_masked_secret_in_the_last_input_is_never_sent_as_dots(page, form, studio):
    studio.call("PUT", "/api/secrets", agent=str(studio.root / "echo"), name="KEY", value="hunter2-hunter2")
    box(form, "customer").fill("hunter2-hunter2")
    sent(form, studio)
    press(page, "Run locally")
    press(form, "Run")
    expect(box(form, "customer")).to_have_accessible_description(re.compile("Type it again"))


def test_a_step_with_no_annotation_takes_any_json(page, studio):
    form = open_form(page, studio, annotation="")
    box(form, "Input as JSON").fill('[1, "two", null]')
    assert sent(form, studio) == [1, "two", None]
