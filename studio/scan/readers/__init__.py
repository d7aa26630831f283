"""One reader per framework."""
