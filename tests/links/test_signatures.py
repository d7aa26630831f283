"""GitHub's and Slack's examples are the ones that their documentation publishes."""

import pytest

from studio.errors import UnauthorizedError
from studio.target.links.signatures import verify

GITHUB = (
    "github",
    "It's a Secret to Everybody",
    {"x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"},
    b"Hello, World!",
)
SENT_AT = 1531420618
SLACK = (
    "slack",
    "8f742231b10e8888abcd99yyyzzz85a5",
    {
        "x-slack-request-timestamp": str(SENT_AT),
        "x-slack-signature": "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503",
    },
    b"token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V"
    b"&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text="
    b"&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F"
    b"96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c",
)
# From `printf '1531420618.{}' | openssl dgst -sha256 -hmac whsec_example`.
STRIPE_DIGEST = "ce3bf722745b775b0ce5373c89d426a16780657f0653080debb531e0e4bd05c6"
STRIPE = (
    "stripe",
    "whsec_example",
    {"stripe-signature": f"t={SENT_AT},v1=00,v1={STRIPE_DIGEST},v0=00"},
    b"{}",
)


@pytest.mark.parametrize(("provider", "secret", "headers", "body"), [GITHUB, SLACK, STRIPE])
def test_an_example_verifies_until_any_part_of_it_changes(provider, secret, headers, body):
    verify(provider, secret, headers, body, SENT_AT + 299)
    garbled = dict.fromkeys(headers, "é,=")
    for wrong in [(secret + "x", headers, body), (secret, headers, body + b" "), (secret, garbled, body)]:
        with pytest.raises(UnauthorizedError, match="missing or wrong"):
            verify(provider, *wrong, SENT_AT)


@pytest.mark.parametrize("example", [SLACK, STRIPE])
@pytest.mark.parametrize("age", [301, -301])
def test_a_signature_from_another_time_is_refused(example, age):
    with pytest.raises(UnauthorizedError, match="5 minutes"):
        verify(*example, SENT_AT + age)


def test_stripes_other_schemes_do_not_count():
    headers = {"stripe-signature": f"t={SENT_AT},v0={STRIPE_DIGEST}"}
    with pytest.raises(UnauthorizedError):
        verify("stripe", "whsec_example", headers, b"{}", SENT_AT)
