"""A revision as it arrives over the network. Nothing in it is trusted until it has been checked here."""

import hashlib
from collections.abc import Iterable
from pathlib import PurePosixPath

from studio.errors import InvalidError, TooLargeError
from studio.runtime.arguments import checked_name
from studio.runtime.snapshot import MAX_BYTES, MAX_FILES, Manifest


def check_bundle(manifest: Manifest, contents: Iterable[bytes]) -> dict[str, bytes]:
    """The manifest's contents, by hash."""
    checked_name(manifest.name, "An agent's name")
    by_hash = {hashlib.sha256(content).hexdigest(): content for content in contents}
    if (
        len(manifest.files) > MAX_FILES
        or sum(len(by_hash.get(key, b"")) for key in manifest.files.values()) > MAX_BYTES
    ):
        raise TooLargeError(
            "revision_too_large", f"A revision may be {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB."
        )
    for path in (*manifest.files, *(each for each in manifest.import_roots if each != ".")):
        if not _is_inside(path):
            raise InvalidError(
                "invalid_bundle", f"The path {path[:200]!r} is not inside the revision's folder."
            )
    for path, key in manifest.files.items():
        if key not in by_hash:
            raise InvalidError(
                "invalid_bundle", f"The content of {path} is missing, or does not match its hash."
            )
        if any(str(folder) in manifest.files for folder in PurePosixPath(path).parents):
            raise InvalidError("invalid_bundle", f"{path} is below a path that is a file.")
    if manifest.file not in manifest.files:
        raise InvalidError("invalid_bundle", "The agent's own file is not among the revision's files.")
    return {key: by_hash[key] for key in manifest.files.values()}


def _is_inside(path: str) -> bool:
    parts = path.split("/")
    return (
        "\0" not in path
        and len(path) <= 900
        and all(p not in ("", ".", "..") and len(p.encode()) <= 255 for p in parts)
    )
