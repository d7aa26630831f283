"""Source files to an Agent Map, without importing or running any of them."""
