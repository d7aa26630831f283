"""A session's headless screen. Only this package uses pyghostty, which is slow to import."""

from studio.terminal.screen.emulator import Colors, Screen

__all__ = ["Colors", "Screen"]
