"""The `studio` command: a thin face on the operations."""
