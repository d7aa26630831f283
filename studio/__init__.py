"""Agent Studio. Agents import `studio.sdk`; everything else is the Studio itself."""

__version__ = "0.1.0"
