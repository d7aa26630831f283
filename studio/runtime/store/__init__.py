"""The database: its tables, its migrations, and how it is written and read."""
