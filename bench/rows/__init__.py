"""The Studio beside its peers."""

from bench.rows import loop, mapping, terminal

ROWS = {
    "start": loop.start,
    "save-to-graph": loop.save_to_graph,
    "run": loop.run,
    "save-to-result": loop.save_to_result,
    "throughput": loop.throughput,
    "key-echo": terminal.key_echo,
    "flood": terminal.flood,
    "cold-map": mapping.cold_map,
    "memory": loop.memory,
}
