"""Scores the scanner against graphs whose nodes and edges are known.

    python bench/corpus.py CORPUS.json CLONES

The corpus is a list of {repo, framework, file, line?, entry?, nodes, edges}. CLONES holds a clone of each
repository, in a folder with its name. The exit status is 1 if a graph that was scored is not exact.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from studio.graph.model import Map
from studio.scan.project import scan_project
from studio.scan.readers.registry import READERS

Fact = tuple[str, ...]


def expected_facts(graph: dict) -> set[Fact]:
    return {
        *(("node", node) for node in graph["nodes"]),
        *(("edge", *edge) for edge in graph["edges"]),
        *(("entry", node) for node in graph.get("entry", ())),
    }


def found_facts(graph: dict, found: Map) -> set[Fact]:
    facts: set[Fact] = set()
    for agent in found.agents:
        if agent.file == graph["file"] and graph.get("line", agent.line) == agent.line:
            facts.update(("node", step.name) for step in agent.steps)
            facts.update(("edge", transition.source, transition.target) for transition in agent.transitions)
            facts.update(("entry", step) for step in agent.entry if "entry" in graph)
    return facts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("clones", type=Path)
    arguments = parser.parse_args()

    scan = cache(scan_project)
    scores: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for graph in json.loads(arguments.corpus.read_text()):
        score = scores[graph["framework"]]
        clone = arguments.clones / graph["repo"].partition("/")[2]
        if graph["framework"] not in {reader.kind for reader in READERS}:
            score["no reader"] += 1
        elif not clone.is_dir():
            score["no clone"] += 1
        else:
            expected, found = expected_facts(graph), found_facts(graph, scan(clone))
            score.update(graphs=1, exact=int(expected == found), facts=len(expected))
            score.update(found=len(expected & found), invented=len(found - expected))
            for verdict, facts in (("missed", expected - found), ("invented", found - expected)):
                for fact in sorted(facts):
                    print(f"{graph['repo']} {graph['file']}:{graph.get('line', '')} {verdict}", *fact)

    columns = ("graphs", "exact", "facts", "found", "invented", "no reader", "no clone")
    print(f"{'framework':16}", *(f"{column:>9}" for column in columns))
    for framework, score in scores.items():
        print(f"{framework:16}", *(f"{score[column]:>9}" for column in columns))
    total = sum(scores.values(), Counter[str]())
    return 0 if total["graphs"] and total["exact"] == total["graphs"] else 1


if __name__ == "__main__":
    sys.exit(main())
