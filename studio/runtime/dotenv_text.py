"""The text of a `.env` file, as exact values: `$NAME` is never expanded."""

import io

from dotenv.parser import parse_stream

from studio.errors import InvalidError, TooLargeError
from studio.runtime.secret_rules import MAX_SECRETS, check_secret, is_name


def parse_dotenv(text: str) -> dict[str, str]:
    if "\0" in text or "\ufffd" in text:
        raise InvalidError("invalid_dotenv", "This is not UTF-8 text. Save the file as UTF-8, and try again.")
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(text.removeprefix("\ufeff"), newline=None)):
        if binding.key is None and not binding.error:
            continue
        if binding.key is None or binding.value is None or not is_name(binding.key):
            source = binding.original.string
            line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            message = (
                f"Line {line} is not NAME=value. Put a value that spans lines in quotes, and close them."
            )
            raise InvalidError("invalid_dotenv", message)
        check_secret(binding.key, binding.value)
        values[binding.key] = binding.value
        if len(values) > MAX_SECRETS:
            raise TooLargeError("too_many_secrets", f"An agent may have at most {MAX_SECRETS} secrets.")
    if not values:
        raise InvalidError("invalid_dotenv", "There is no NAME=value line to import.")
    return values
