"""What the tests of production share: a real server, and the ways through the page."""

import base64
import hmac
import json
import select
import subprocess
import time

import httpx
from playwright.sync_api import expect

from tests.harness import STUDIO, environment, run_cli


class Cloud:
    """`studio cloud serve`, with a home of its own and a deploy key."""

    def __init__(self, scratch):
        scratch.mkdir()
        self.scratch, self.port = scratch, 0
        self.key = run_cli(scratch, "cloud", "key", "create", "team").stdout.strip()

    def start(self):
        self.process = subprocess.Popen(
            [*STUDIO, "cloud", "serve", "--port", str(self.port)],
            env=environment(self.scratch),
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert select.select([self.process.stdout], [], [], 60)[0], "The server did not start"
        self.url = self.process.stdout.readline().split()[-1]
        self.port, self.name = httpx.URL(self.url).port, self.url.removeprefix("http://")

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def row(page, group, text):
    return region(page, group).get_by_role("listitem").filter(has_text=text)


def rail(page, name):
    return page.get_by_role("navigation").get_by_role("button", name=name)


def node(page, name):
    return button(page.get_by_role("group", name="Agent Map"), name)


def show_tab(page, name):
    page.get_by_role("tab", name=name).click()


def open_agent(page, name, tab="Canvas"):
    rail(page, name).click()
    show_tab(page, tab)
    return page.get_by_role("dialog", name=name, exact=True)


def open_plan(page):
    button(page, "Deploy").click()
    dialog = page.get_by_role("dialog", name="Deploy ")
    expect(dialog.get_by_role("region").first).to_be_visible()
    return dialog


def confirm(dialog, verb="Deploy"):
    button(dialog, verb).click()
    expect(dialog).to_be_hidden()


def deploy(studio, name, **more):
    return studio.call("POST", "/api/deployments", agent=str(studio.root / name), **more)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def send_webhook(url, secret, payload):
    body, now, identifier = json.dumps(payload), int(time.time()), f"msg_{time.time_ns()}"
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = base64.b64encode(hmac.digest(key, f"{identifier}.{now}.{body}".encode(), "sha256")).decode()
    headers = {
        "webhook-id": identifier,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{signature}",
    }
    return httpx.post(url, content=body, headers=headers, trust_env=False, timeout=60)
