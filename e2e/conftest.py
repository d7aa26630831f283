"""A real browser on a real Studio, which has a copy of the sample project open."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from e2e.production import Cloud
from studio.templates.scaffold import copy_sample
from tests.harness import Studio

expect.set_options(timeout=20_000)

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


# Not for the whole session: while Playwright is open, its event loop keeps asyncio tests from running.
@pytest.fixture(scope="module")
def browser():
    """With no WebGL, the terminal draws its text into the DOM, where tests can read it."""
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed, args=[*QUIET, "--disable-webgl"])
        yield browser
        browser.close()


@pytest.fixture
def studio(tmp_path):
    copy_sample(tmp_path / "shop")
    with Studio(tmp_path, tmp_path / "shop") as studio:
        yield studio
    assert "Traceback" not in studio.log()


@pytest.fixture
def cloud(tmp_path):
    cloud = Cloud(tmp_path / "server")
    cloud.start()
    yield cloud
    cloud.stop()


@pytest.fixture
def page(browser, studio):
    """Signed in through the launch link. An uncaught error or a CSP violation fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.goto(studio.link)
    yield page
    context.close()
    assert faults == []
