"""How GitHub, Stripe and Slack sign a delivery. Each is HMAC-SHA256 over the body's exact bytes."""

import hmac
from collections.abc import Iterable, Mapping

from studio.errors import UnauthorizedError

WINDOW_SECONDS = 300


def verify(provider: str, secret: str, headers: Mapping[str, str], body: bytes, now: float) -> None:
    """`headers` has its names in lower case."""
    if provider == "github":  # It signs no time, so only the delivery's id tells a repeat.
        _match("X-Hub-Signature-256", [headers.get("x-hub-signature-256", "")], "sha256=", secret, body)
    elif provider == "stripe":
        parts = [part.strip() for part in headers.get("stripe-signature", "").split(",")]
        sent_at = next((part[2:] for part in parts if part.startswith("t=")), "")
        _match("Stripe-Signature", parts, "v1=", secret, f"{sent_at}.".encode() + body)
        _require_recent(sent_at, now)
    else:
        sent_at, given = headers.get("x-slack-request-timestamp", ""), headers.get("x-slack-signature", "")
        _match("X-Slack-Signature", [given], "v0=", secret, f"v0:{sent_at}:".encode() + body)
        _require_recent(sent_at, now)


def _match(header: str, given: Iterable[str], scheme: str, secret: str, signed: bytes) -> None:
    expected = (scheme + hmac.new(secret.encode(), signed, "sha256").hexdigest()).encode()
    if not any(hmac.compare_digest(expected, each.encode()) for each in given):
        message = f"{header} is missing or wrong. Give the hook the same signing secret as the sender has."
        raise UnauthorizedError("bad_signature", message)


def _require_recent(sent_at: str, now: float) -> None:
    if not (sent_at.isdecimal() and abs(now - float(sent_at)) <= WINDOW_SECONDS):
        message = "The signature's time is over 5 minutes from now. Check the server's clock."
        raise UnauthorizedError("bad_signature", message)
