"""Deliveries to a webhook trigger, signed as Standard Webhooks specifies."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from studio.errors import ConflictError, NotFoundError, StudioError, UnauthorizedError
from studio.runtime.arguments import checked_payload
from studio.runtime.ledger.book import Ledger
from studio.runtime.store.trigger_tables import triggers
from studio.runtime.vault import digest
from studio.target.triggers.receipts import Arrival, deliver
from studio.target.triggers.records import Accepted
from studio.target.triggers.store import CURRENT, is_overlapping


async def receive_webhook(
    ledger: Ledger, trigger_id: str, headers: Mapping[str, str], body: bytes
) -> Accepted:
    query = CURRENT.where(triggers.c.id == trigger_id, triggers.c.kind == "webhook")
    row = next(iter(ledger.database.rows(query)), None) if trigger_id.isprintable() else None
    if row is None or row.live is None:
        raise NotFoundError("unknown_webhook", "No deployed agent has a webhook at this address.")
    if row.secret is None:
        message = "This webhook has no secret yet. Make one with `studio triggers rotate`."
        raise UnauthorizedError("no_secret", message)
    keys = [row.secret, row.old_secret] if is_overlapping(row) else [row.secret]
    _verify([ledger.vault.decrypt(each) for each in keys], headers, body)
    if row.paused:
        raise ConflictError("trigger_paused", "This webhook is paused. Send it again once it is resumed.")
    payload, key = parse_payload(body), digest("webhook", row.id, headers["webhook-id"])
    arrival = Arrival(row.agent_id, "webhook", row.value, row.id)
    return await ledger.write(lambda page: deliver(page, arrival, payload, key))


def parse_payload(body: bytes | str) -> Any:
    try:
        return checked_payload(from_json(body or "null", allow_inf_nan=False), "The payload")
    except ValueError as error:
        raise StudioError("invalid_json", f"The request's body is not JSON: {error}.") from None


def _verify(keys: list[str], headers: Mapping[str, str], body: bytes) -> None:
    reason = ""
    for key in keys:
        try:
            Webhook(key).verify(body, dict(headers), json_parse=False)
            return
        except (
            WebhookVerificationError,
            ValueError,
        ) as error:  # Older releases let a malformed header raise.
            reason = str(error)
    message = (
        f"{reason}. Send webhook-id, a webhook-timestamp within 5 minutes of now, "
        "and a webhook-signature made with this webhook's secret."
    )
    raise UnauthorizedError("bad_signature", message)
