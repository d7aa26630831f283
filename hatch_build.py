"""Builds the web app into the wheel, so that an installed Studio needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OLDEST_NODE = 20


class WebApp(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # In a checkout, make builds the app when its sources change.
            return
        if not shutil.which("npm") or _node_major() < OLDEST_NODE:
            raise RuntimeError(
                f"Installing Agent Studio from source needs Node {OLDEST_NODE}+ and npm on PATH. "
                "Install Node, or install a built wheel, which needs neither."
            )
        web = Path(self.root, "web")
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=web, check=True)
        subprocess.run(["npm", "run", "build", "--", "--clean"], cwd=web, check=True)


def _node_major() -> int:
    if not shutil.which("node"):
        return 0
    return int(subprocess.check_output(["node", "--version"], text=True).lstrip("v").split(".")[0])
