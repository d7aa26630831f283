"""Benchmarks: the Studio beside its peers, and at scale. Start at `__main__.py`."""
