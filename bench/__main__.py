"""Measure the Studio beside its peers, or at scale. A missed target exits 0; a failed measurement, 1."""

import argparse
import compileall
import json
import os
import re
import resource
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import peers, report
from bench.measure import Bench, BenchError
from bench.results import Result
from bench.rows import ROWS
from bench.scale import CASES

KNOWN: dict[str, Callable[[Bench], Iterator[Result]]] = {**ROWS, **CASES}
INTERRUPTED = 130


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog=f"Rows: {', '.join(ROWS)}. Cases: {', '.join(CASES)}.",
    )
    parser.add_argument("names", nargs="*", metavar="ROW", help="rows, cases, or `scale` for every case")
    parser.add_argument("--samples", type=int, metavar="N", help="samples for each median")
    parser.add_argument("--json", action="store_true", help="print data, with every sample")
    arguments = parser.parse_args()
    names = [each for name in arguments.names or ROWS for each in (CASES if name == "scale" else [name])]
    if unknown := [name for name in names if name not in KNOWN]:
        parser.error(f"{unknown[0]} is not a row or a case. {parser.epilog}")
    if arguments.samples is not None and arguments.samples < 1:
        parser.error("--samples must be 1 or more.")
    arguments.names = list(dict.fromkeys(names))
    return arguments


def prepare(names: list[str]) -> None:
    if any(name in ROWS for name in names):
        peers.install()
    # An editable install has no bytecode yet. Templates are copied to users, so they get none.
    compileall.compile_dir(peers.CHECKOUT / "studio", quiet=2, rx=re.compile(r"/templates/.+/"))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < 1024:  # macOS allows 256, too few for 200 runs in flight.
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))


def measure(names: list[str], samples: int | None) -> tuple[list[Result], dict[str, str]]:
    results: list[Result] = []
    failures: dict[str, str] = {}
    for name in names:
        print(f"Measuring {name}.", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="studio-bench-") as scratch:
            try:
                results += list(KNOWN[name](Bench(Path(scratch).resolve(), samples)))
            except (BenchError, OSError) as error:
                failures[name] = str(error)
                print(f"{name} failed: {error}", file=sys.stderr)
    return results, failures


def main() -> int:
    arguments = parse_arguments()
    for each in (signal.SIGTERM, signal.SIGHUP):  # These too must unwind the blocks that end the servers.
        signal.signal(each, signal.default_int_handler)
    machine = report.machine()
    prepare(arguments.names)
    results, failures = measure(arguments.names, arguments.samples)
    machine["load_after"] = os.getloadavg()[0]
    if arguments.json:
        data = {"machine": machine, "results": [each.data() for each in results], "failures": failures}
        print(json.dumps(data, indent=2))
    else:
        print(report.render(machine, results))
        for name, reason in failures.items():
            print(f"FAILED, no figure for {name}: {reason.splitlines()[0]}")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
