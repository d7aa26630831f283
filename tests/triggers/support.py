import json
import secrets
from datetime import UTC, datetime, timedelta

import httpx
from standardwebhooks.webhooks import Webhook

from tests.harness import wait_for, write_agent
from tests.production.support import deploy

ECHO = """
    class Order(BaseModel):
        n: int = 0

    agent = Agent("NAME", entry="echo", triggers=[TRIGGERS])

    @agent.step(terminal=True)
    def echo(order: Order, ctx):
        return terminate(order.n)
"""


def echo(triggers=""):
    return ECHO.replace("TRIGGERS", triggers)


def visit(method, url, **options):
    """As someone with no key."""
    return httpx.request(method, url, trust_env=False, verify=False, timeout=60, **options)


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


class Live:
    """A deployed agent, as its owner reaches it through the Studio."""

    def __init__(self, studio, folder):
        self.studio, self.folder = studio, folder
        deploy(studio, folder)
        self.url = next(each["url"] for each in studio.call("GET", "/api/targets") if each["is_current"])

    def redeploy(self, source):
        deploy(self.studio, write_agent(self.folder, source.replace("NAME", self.folder.name)))

    def call(self, method, path, /, **arguments):
        return self.studio.call(method, path, agent=str(self.folder), **arguments)

    def refusal(self, method, path, /, **arguments):
        where = "json" if method in ("POST", "PUT") else "params"
        return code_of(
            self.studio.http.request(method, path, **{where: {"agent": str(self.folder), **arguments}})
        )

    def add(self, kind, value, **more):
        return self.call("POST", "/api/triggers", kind=kind, value=value, **more)

    def pause(self, trigger, paused=True):
        return self.call("PUT", f"/api/triggers/{trigger['id']}", paused=paused)

    def rotate(self, trigger, **more):
        return self.call("POST", f"/api/triggers/{trigger['id']}/rotate", **more)

    def triggers(self):
        return self.call("GET", "/api/triggers")

    def receipts(self, **which):
        return self.call("GET", "/api/receipts", **which)

    def runs(self):
        return self.call("GET", "/api/runs", target="prod")

    def ended(self, run_id):
        def has_ended():
            run = self.studio.get_run(run_id)
            return run["ended_at"] and run

        return wait_for(has_ended, "the run to end")

    def post(self, trigger, payload, id=None, secret=None, age=0, **headers):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        id, sent_at = id or secrets.token_hex(8), datetime.now(UTC) - timedelta(seconds=age)
        signed = {
            "webhook-id": id,
            "webhook-timestamp": str(int(sent_at.timestamp())),
            "webhook-signature": Webhook(secret or trigger["secret"]).sign(id, sent_at, body.decode()),
        }
        return visit("POST", self.url + trigger["path"], content=body, headers=signed | headers)
