"""What `ctx` offers. Capabilities run in the host, which records each call."""

from studio.capabilities import links  # noqa: F401
from studio.capabilities.registry import CAPABILITIES

__all__ = ["CAPABILITIES"]
