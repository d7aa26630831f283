"""Types into a session until SIGTERM, then prints each echo's time.

It is a process of its own, so that it never waits for the client that makes the load.
"""

import json
import signal
import sys
import time

from bench.servers import studio_client
from bench.terminals import StudioTerminal

SECONDS_BETWEEN_KEYS = 0.002


def main(port: int, path: str) -> None:
    stops = []
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    echoes = []
    with StudioTerminal(studio_client(port), path) as terminal:
        terminal.start_cat()
        print("typing", flush=True)
        while not stops:
            echoes.append(terminal.echo())
            time.sleep(SECONDS_BETWEEN_KEYS)
    print(json.dumps(echoes))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
