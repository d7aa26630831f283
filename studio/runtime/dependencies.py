"""Which interpreter an agent needs, going by the files around it."""

import hashlib
import json
import os
import platform
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from studio.ignore import walk
from studio.runtime.failures import LoadError
from studio.runtime.records import Failure

_INCLUDE = re.compile(rb"^\s*(?:-[rc]|--requirement|--constraint)[ =]*([^\s#]+)", re.M)
_INDEX = re.compile(rb"^\s*(?:-[if]|--(?:extra-)?index-url|--find-links)[ =]+https?://\S+", re.M)
_PATH = re.compile(rb"^\s*(?:-e\s*|--editable[ =]|\S+\s*@\s*)?(?:file:(?://)?)?([./][^\s\[;]*)", re.M)


@dataclass(frozen=True)
class Needs:
    kind: Literal["studio", "venv", "requirements", "locked"]
    path: str = ""
    """The project's `.venv`, or the file that lists the dependencies."""
    key: str = ""
    """Equal for equal dependencies. For locked ones, it is the hash of the blob that lists them."""
    python: str = ""
    """The versions that will do, where the Studio's own will not."""
    root: Path = Path()
    libraries: tuple[Path, ...] = ()
    """The dependencies that are folders. Those in the project are part of the agent's revision."""

    def dump(self) -> str:
        """With its path relative to the project, which may move while a run is paused."""
        path = self.path and os.path.relpath(self.path, self.root)
        return json.dumps({"kind": self.kind, "path": path, "key": self.key, "python": self.python})

    @classmethod
    def load(cls, text: str, root: Callable[[], Path]) -> "Needs":
        needs = cls(**json.loads(text))
        return replace(needs, path=str(root() / needs.path), root=root()) if needs.path else needs

    @property
    def missing_module_hint(self) -> str:
        if self.kind == "venv":
            return f"Install it in {self.path}."
        return f"Add its package to {Path(self.path).name or 'a requirements.txt beside the agent'}."


def needs_of(root: Path, folder: Path) -> Needs:
    for each in _up_to(root, folder):
        if (each / ".venv" / "pyvenv.cfg").exists():
            return Needs("venv", str(each / ".venv"), root=root)
    return listed_needs(root, folder)


def as_installed(listed: Needs, venv: Needs) -> Needs:
    """A deploy keeps the versions in the `.venv`, so an upgrade there makes a new revision."""
    installed = sorted(each.name for each in Path(venv.path).glob("lib/*/site-packages/*.dist-info"))
    key = hashlib.sha256(repr([listed.key, installed]).encode()).hexdigest()[:24]
    return replace(listed, key=key) if listed.key else listed


def index_options(file: Path) -> list[str]:
    """The indexes that a list of dependencies names, as lines of a requirements file."""
    if file.name == "pyproject.toml":
        indexes = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}).get("uv", {}).get("index", [])
        return [f"--{'' if each.get('default') else 'extra-'}index-url {each['url']}" for each in indexes]
    return [line.decode().strip() for line in _INDEX.findall(_read_requirements(file)[1])]


def listed_needs(root: Path, folder: Path) -> Needs:
    """What the agent needs anywhere else, where the project's `.venv` is not."""
    for each in _up_to(root, folder):
        for name in ("requirements.txt", "pyproject.toml"):
            if (each / name).is_file() and (needs := needs_in(root, each / name)):
                return needs
    return Needs("studio")


def needs_in(root: Path, file: Path) -> Needs | None:
    """None if the file lists no dependency."""
    try:
        python, content, paths = (_read_pyproject if file.name == "pyproject.toml" else _read_requirements)(
            file
        )
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise LoadError(Failure("invalid_dependencies", f"{file} cannot be read: {error}")) from None
    if not content:
        return None
    places = {(file.parent / path).resolve() for path in paths}
    libraries = tuple(sorted(each for each in places if each.is_dir() and each != file.parent))
    # A library outside the project is in no revision, so an edit there needs a new environment.
    outside = [each for each in libraries if not each.is_relative_to(root)]
    edits = [
        sorted(
            (path, entry.stat().st_mtime_ns)
            for path, entry in walk(each)
            if path.endswith(".py") and not path.startswith("build/")
        )
        for each in outside
    ]
    manifests = [each / name for each in libraries for name in ("pyproject.toml", "setup.cfg", "setup.py")]
    their_lists = [each.read_bytes() for each in manifests if each.is_file()]
    key = hashlib.sha256(repr([content, sorted(places), edits, their_lists]).encode()).hexdigest()[:24]
    return Needs("requirements", str(file), key, python, root, libraries)


def _read_pyproject(file: Path) -> tuple[str, bytes, list[str]]:
    """The Pythons that it needs if ours will not do, what decides its environment, and its paths."""
    document = tomllib.loads(file.read_text("utf-8-sig"))
    project, uv = document.get("project", {}), document.get("tool", {}).get("uv", {})
    python = _other_python(project.get("requires-python", ""))
    if not (project.get("dependencies") or python or "dependencies" in project.get("dynamic", [])):
        return "", b"", []
    lock = file.with_name("uv.lock")
    content = repr([project.get("dependencies"), python, uv, lock.exists() and lock.read_bytes()]).encode()
    paths = [source["path"] for source in uv.get("sources", {}).values() if "path" in source]
    members = [
        str(each)
        for pattern in uv.get("workspace", {}).get("members", [])
        for each in file.parent.glob(pattern)
    ]
    return python, content, paths + members


def _read_requirements(file: Path) -> tuple[str, bytes, list[str]]:
    lines = [
        line
        for text in _with_includes(file, set())
        for line in text.removeprefix(b"\xef\xbb\xbf").splitlines()
    ]
    content = b"\n".join(line for line in lines if line.strip() and not line.lstrip().startswith(b"#"))
    return "", content, [path.decode() for path in _PATH.findall(content)]


def _up_to(root: Path, folder: Path) -> list[Path]:
    return [folder, *folder.parents[: len(folder.parts) - len(root.parts)]]


def _with_includes(file: Path, seen: set[Path]) -> Iterator[bytes]:
    seen.add(file.resolve())
    yield (content := file.read_bytes())
    for name in _INCLUDE.findall(content):
        included = (file.parent / name.decode()).resolve()
        if included not in seen and included.is_file():
            yield from _with_includes(included, seen)


def _other_python(versions: str) -> str:
    from packaging.specifiers import SpecifierSet

    return "" if SpecifierSet(versions).contains(platform.python_version(), prereleases=True) else versions
