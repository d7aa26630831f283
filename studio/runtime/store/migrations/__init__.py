"""Alembic's migrations. A new one goes in `versions/`, with `tables.py` and `SCHEMA_VERSION` to match."""
