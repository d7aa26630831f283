"""Alembic's migrations. A new one goes in `versions/`, with the tables and `schema.py` to match."""
