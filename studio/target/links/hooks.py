"""What a link does with a delivery from GitHub, Stripe or Slack."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args
from urllib.parse import parse_qsl

from studio.errors import NotFoundError, StudioError, UnauthorizedError
from studio.runtime.arguments import checked_name, checked_payload
from studio.runtime.store.database import Row
from studio.runtime.vault import digest
from studio.target.links.records import Provider
from studio.target.links.signatures import verify
from studio.target.target import Target
from studio.target.triggers.receipts import Arrival, deliver, record
from studio.target.triggers.records import Accepted
from studio.target.triggers.webhooks import parse_payload

_IGNORED = Accepted("ignored", [])
# Slack gives a subtype to these too, though a person wrote them as any other message.
_NEW_MESSAGES = (None, "file_share", "thread_broadcast", "me_message")


@dataclass(frozen=True)
class Challenge:
    challenge: str


async def receive_hook(
    target: Target, token: str, provider: str, headers: Mapping[str, str], body: bytes
) -> Accepted | Challenge | None:
    """None asks for an empty answer."""
    link = target.links.open(token)
    if provider not in get_args(Provider):
        raise NotFoundError("unknown_hook", "A link's hooks are github, stripe and slack.")
    if (secret := target.links.signing_secret(link.id, provider)) is None:
        message = "This hook has no signing secret yet. Set one with `studio links hook`."
        raise UnauthorizedError("no_secret", message)
    verify(provider, secret, headers, body, time.time())
    is_form = not body.lstrip().startswith(b"{")
    payload = _from_form(body) if is_form else parse_payload(body)
    if not (payload and isinstance(payload, dict)):
        raise StudioError("invalid_json", "The request's body must be a JSON object.")
    fingerprint = hashlib.sha256(body).hexdigest()
    if provider == "slack":
        answer = await _from_slack(target, link, payload, fingerprint)
        return None if is_form else answer  # Slack shows a command's answer to the person who typed it.
    if provider == "github":
        name, delivery_id = headers.get("x-github-event"), headers.get("x-github-delivery")
        if name == "ping":
            return _IGNORED
        arrival = Arrival(link.agent_id, "github", checked_name(name or "", "X-GitHub-Event"), None, link.id)
        payload = checked_payload({"event": name, "payload": payload}, "The payload")
    else:
        name, delivery_id = payload.get("type", ""), payload.get("id")
        arrival = Arrival(link.agent_id, "stripe", checked_name(name, "The event's type"), None, link.id)
    key = digest(provider, link.id, delivery_id or fingerprint)
    return await target.runtime.ledger.write(lambda page: deliver(page, arrival, payload, key))


def _from_form(body: bytes) -> Any:
    """Both GitHub and Slack may put the JSON in a form's `payload`. A slash command is the form itself."""
    text = body.decode(errors="replace")
    fields = dict(parse_qsl(text, keep_blank_values=True)) if "=" in text else {}
    return parse_payload(fields["payload"]) if "payload" in fields else fields


async def _from_slack(
    target: Target, link: Row, payload: dict[str, Any], fingerprint: str
) -> Accepted | Challenge:
    if payload.get("type") == "url_verification":
        return Challenge(str(payload.get("challenge", "")))
    if _is_from_a_bot(event := _part(payload, "event")):  # Or an agent's own reply would start it again.
        return _IGNORED
    payload.pop("token", None)  # Slack's older proof of origin: a secret, and no part of the event.
    type = "slack." + _slack_type(event or payload)
    event_id = digest("slack", payload.get("event_id") or fingerprint)
    listeners = target.triggers.listeners(type, slack_link=link.id)
    emission = await target.runtime.starter.emit(type, payload, event_id, listeners)
    if emission.outcome == "unmatched":
        arrival, key = Arrival(link.agent_id, "slack", type, None, link.id), digest(link.id, event_id)
        await target.runtime.ledger.write(lambda page: record(page, arrival, None, payload, key))
    return Accepted(emission.outcome, emission.runs)


def _slack_type(event: dict[str, Any]) -> str:
    if event.get("type") != "message":
        return str(event.get("type", "command"))
    subtype = event.get("subtype")
    return "message." + ("created" if subtype in _NEW_MESSAGES else str(subtype).removeprefix("message_"))


def _is_from_a_bot(event: dict[str, Any]) -> bool:
    """An edit or a deletion holds the message that it is about."""
    messages = (event, _part(event, "message"), _part(event, "previous_message"))
    return any(each.get("bot_id") or each.get("subtype") == "bot_message" for each in messages)


def _part(whole: dict[str, Any], name: str) -> dict[str, Any]:
    part = whole.get(name)
    return part if isinstance(part, dict) else {}
