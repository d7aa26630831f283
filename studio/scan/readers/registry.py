"""The readers that a scan uses."""

from studio.scan.readers import langgraph, sdk
from studio.scan.readers.base import AnyReader

READERS: tuple[AnyReader, ...] = (sdk.READER, langgraph.READER)
