"""A run's working directory: a private copy of the agent's folder, so that its writes alter no revision.

When the run pauses or ends, the copies that it left unchanged go, and what it wrote stays.
"""

import contextlib
import os
import shutil
from pathlib import Path

from studio.runtime.revisions import Checkout

_UNCHANGED_NS = 946_684_800 * 10**9  # The time that each copy is given.


def prepare(folder: Path, checkout: Checkout) -> None:
    manifest = checkout.manifest
    prefix = "" if manifest.folder == "." else manifest.folder + "/"
    for name in manifest.files:
        if name.startswith(prefix) and not os.path.lexists(copy := folder / name.removeprefix(prefix)):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(checkout.path / name, copy)
            if name in manifest.executables:
                copy.chmod(0o755)
            os.utime(copy, ns=(_UNCHANGED_NS, _UNCHANGED_NS))


def tidy(folder: Path, checkout: Checkout) -> None:
    manifest = checkout.manifest
    prefix = "" if manifest.folder == "." else manifest.folder + "/"
    copies = [Path(name.removeprefix(prefix)) for name in manifest.files if name.startswith(prefix)]
    for copy in copies:
        with contextlib.suppress(OSError):
            if (folder / copy).lstat().st_mtime_ns == _UNCHANGED_NS:
                (folder / copy).unlink()
    for parent in sorted({parent for copy in copies for parent in copy.parents}, reverse=True):
        with contextlib.suppress(OSError):  # It is not empty.
            (folder / parent).rmdir()
