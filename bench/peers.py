"""The peers' own environment, so that their dependencies never meet the Studio's."""

import shutil
import subprocess
import sys
from pathlib import Path

from bench.measure import require

CHECKOUT = Path(__file__).parents[1]
REQUIREMENTS = Path(__file__).with_name("peers.txt")
FOLDER = CHECKOUT / ".tools" / "peers"
BIN = FOLDER / "bin"

QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
    "LOG_LEVEL": "WARNING",  # The Studio logs nothing for a request or a run either.
}


def install() -> None:
    """On the Python that runs the Studio. Does nothing if neither that nor the pins have changed."""
    wanted, stamp = f"{sys.version}\n{REQUIREMENTS.read_text()}", FOLDER / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing the peers.", file=sys.stderr)
    shutil.rmtree(FOLDER, ignore_errors=True)
    _uv("venv", "--python", sys.executable, FOLDER)
    _uv("pip", "install", "--compile-bytecode", "--python", BIN / "python", "-r", REQUIREMENTS)
    stamp.write_text(wanted)


def versions() -> dict[str, str]:
    pins = (line.split("==") for line in REQUIREMENTS.read_text().split())
    return {name.partition("[")[0]: version for name, version in pins}


def _uv(*arguments: str | Path) -> None:
    done = subprocess.run([sys.executable, "-m", "uv", "-q", *arguments], capture_output=True, text=True)
    require(done.returncode == 0, f"The peers could not be installed:\n{done.stderr}")
