"""Starter agents and the sample project."""
