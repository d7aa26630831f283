"""The readers that a scan uses."""

from studio.scan.readers import sdk
from studio.scan.readers.base import AnyReader

READERS: tuple[AnyReader, ...] = (sdk.READER,)
