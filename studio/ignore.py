"""Which files belong to a project. The scanner and revisions share one answer."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

NEVER_SOURCE = frozenset(
    {
        *(".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages"),
        *(".venv", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"),
    }
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})

Rules = tuple[tuple[str, GitIgnoreSpec], ...]
"""Each `.gitignore` that applies, outermost first, with the prefix of its folder."""


def walk(root: Path, folder: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Every file and folder below `folder` that is not ignored, with its path relative to `root`.

    Ignored folders and virtual environments are never entered, and neither are links to folders.
    """
    prefix = ""
    rules: Rules = ()
    for part in Path(folder).parts:
        rules = _with_gitignore(rules, root, prefix)
        prefix += part + "/"
    pending = [(prefix, rules)]
    while pending:
        prefix, rules = pending.pop()
        try:
            with os.scandir(root / prefix) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            continue
        if prefix and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if ".gitignore" in entries:
            rules = _with_gitignore(rules, root, prefix)
        for name, entry in entries.items():
            path = prefix + name
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in NEVER_SOURCE or _is_ignored(path + "/" if is_folder else path, rules):
                continue
            yield path, entry
            if is_folder:
                pending.append((path + "/", rules))


def _is_ignored(path: str, rules: Rules) -> bool:
    for prefix, spec in reversed(rules):
        verdict = spec.check_file(path[len(prefix) :]).include
        if verdict is not None:
            return verdict
    return False


def _with_gitignore(rules: Rules, root: Path, prefix: str) -> Rules:
    try:
        text = (root / prefix / ".gitignore").read_text("utf-8-sig", errors="replace")
    except OSError:
        return rules
    return (*rules, (prefix, _compile(text)))


@lru_cache(maxsize=256)
def _compile(text: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(text.splitlines())
