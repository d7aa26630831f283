"""The Secrets tab. A run reports digests of its variables, since the values never come back."""

import hashlib
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.harness import wait_for, write_agent

READER = """
    import hashlib
    agent = Agent("reader", entry="read")

    @agent.step(terminal=True)
    def read(name: str, ctx: Context):
        return terminate(hashlib.sha256(os.environ[name].encode()).hexdigest())
"""
CERTIFICATE = "-----BEGIN KEY-----\nc2VjcmV0IHZhbHVl\n-----END KEY-----"


@pytest.fixture
def reader(page, studio):
    folder = write_agent(studio.root / "reader", READER)
    wait_for(lambda: "reader" in [each["name"] for each in studio.map()["agents"]], "reader on the map")
    expect(page.get_by_role("navigation").first).to_be_visible()
    query = urlencode({"project": studio.project, "agent": "reader/agent.py:reader", "tab": "secrets"})
    page.goto(f"{studio.url}/?{query}")
    expect(page.get_by_role("heading", name="No secrets yet")).to_be_visible()
    return str(folder)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def row(page, name, table="Secrets"):
    return page.get_by_role("table", name=table, exact=True).get_by_role("row", name=name)


def holds(studio, reader, name, value):
    return studio.run(reader, name)["output"] == hashlib.sha256(value.encode()).hexdigest()


def add(page, name, value):
    press(page, "Add secret")
    page.get_by_role("textbox", name="Name").fill(name)
    page.get_by_role("textbox", name="Value").fill(value)
    press(page, "Save")


def test_a_multi_line_value_reaches_runs_and_leaves_the_page(page, studio, reader):
    add(page, "CERT", CERTIFICATE)
    expect(row(page, "CERT")).to_contain_text("Masked")
    assert holds(studio, reader, "CERT", CERTIFICATE)
    assert "c2VjcmV0IHZhbHVl" not in page.content()

    press(page, "Replace CERT")
    value = page.get_by_role("textbox", name="Value")
    expect(value).to_be_empty()
    expect(value).to_have_attribute("spellcheck", "false")
    expect(value).to_have_attribute("autocomplete", "off")


def test_a_value_is_replaced_as_plain_configuration(page, studio, reader):
    add(page, "REGION", "us-east-1")
    press(page, "Replace REGION")
    page.get_by_role("checkbox", name="Plain configuration").check()
    page.get_by_role("textbox", name="Value").fill("eu-west-1")
    page.keyboard.press("ControlOrMeta+Enter")
    expect(row(page, "REGION")).to_contain_text("Not masked")
    assert holds(studio, reader, "REGION", "eu-west-1")


def test_deleting_asks_first(page, studio, reader):
    add(page, "TOKEN", "a-long-enough-value")
    press(page, "Delete TOKEN")
    press(page.get_by_role("dialog", name="Delete TOKEN?"), "Cancel")
    assert len(studio.call("GET", "/api/secrets", agent=reader)) == 1

    press(page, "Delete TOKEN")
    press(page, "Delete")
    expect(page.get_by_role("heading", name="No secrets yet")).to_be_visible()
    expect(page.get_by_role("button", name="Add secret")).to_be_focused()


def test_a_bad_name_is_refused_and_the_value_is_kept(page, reader):
    add(page, "1 BAD", "a-long-enough-value")
    expect(page.get_by_role("alert")).to_contain_text("letters, digits and _")
    expect(page.get_by_role("textbox", name="Value")).to_have_value("a-long-enough-value")


def test_pasted_text_is_previewed_before_anything_is_saved(page, studio, reader):
    add(page, "TOKEN", "the-older-value")
    press(page, "Import .env")
    text = page.get_by_role("textbox", name="Text of a .env file")
    text.fill("TOKEN=the-newer-value\nnot a line")
    press(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("Line 2")

    text.fill("TOKEN=the-newer-value\nDEBUG=1\nREGION=eu-west-1")
    press(page, "Preview")
    expect(row(page, "TOKEN", "Secrets to import")).to_contain_text("Replaces")
    expect(row(page, "DEBUG", "Secrets to import")).to_contain_text("Too short to mask")
    assert holds(studio, reader, "TOKEN", "the-older-value")

    page.get_by_role("checkbox", name="Plain configuration: REGION").check()
    press(page, "Import 3 secrets")
    expect(row(page, "REGION")).to_contain_text("Not masked")
    assert holds(studio, reader, "TOKEN", "the-newer-value")
    assert "the-newer-value" not in page.content()


def test_a_file_is_imported_exactly(page, studio, reader):
    file = studio.scratch / ".env"
    text = f"\ufeffexport PRICE='$5 # each'\nCERT=\"{CERTIFICATE}\"\n"
    file.write_bytes(text.replace("\n", "\r\n").encode())
    press(page, "Import .env")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file")
    chooser.value.set_files(file)
    press(page, "Import 2 secrets")
    expect(row(page, "PRICE")).to_be_visible()
    assert holds(studio, reader, "PRICE", "$5 # each")
    assert holds(studio, reader, "CERT", CERTIFICATE)
