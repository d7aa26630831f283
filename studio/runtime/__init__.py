"""Runs, attempts, waits, revisions and secrets, and the database that holds them."""
