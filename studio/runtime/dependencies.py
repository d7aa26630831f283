"""Which interpreter an agent needs, going by the files around it."""

import hashlib
import json
import platform
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from studio.runtime.failures import LoadError
from studio.runtime.records import Failure

_INCLUDE = re.compile(rb"^\s*(?:-[rc]|--requirement|--constraint)[ =]*([^\s#]+)", re.M)


@dataclass(frozen=True)
class Needs:
    kind: Literal["studio", "venv", "requirements"]
    path: str = ""
    """The project's `.venv`, or the file that lists the dependencies."""
    key: str = ""
    """Equal for equal dependencies."""
    python: str = ""
    """The versions that will do, where the Studio's own will not."""

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, text: str) -> "Needs":
        return cls(**json.loads(text))

    @property
    def missing_module_hint(self) -> str:
        if self.kind == "venv":
            return f"Install it in {self.path}."
        return f"Add its package to {Path(self.path).name or 'a requirements.txt beside the agent'}."


def needs_of(root: Path, folder: Path) -> Needs:
    folders = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
    for each in folders:
        if (each / ".venv" / "pyvenv.cfg").exists():
            return Needs("venv", str(each / ".venv"))
    for each in folders:
        for name in ("requirements.txt", "pyproject.toml"):
            if (each / name).is_file() and (needs := needs_in(each / name)):
                return needs
    return Needs("studio")


def needs_in(file: Path) -> Needs | None:
    """None if the file lists no dependency."""
    python = ""
    try:
        if file.name == "pyproject.toml":
            document = tomllib.loads(file.read_text("utf-8-sig"))
            project = document.get("project", {})
            python = _other_python(project.get("requires-python", ""))
            listed = project.get("dependencies") or python or "dependencies" in project.get("dynamic", [])
            content = repr([project.get("dependencies"), python, document.get("tool", {}).get("uv")]).encode()
        else:
            content = b"\n".join(_with_includes(file, set()))
            listed = re.search(rb"^\s*[^\s#]", content.removeprefix(b"\xef\xbb\xbf"), re.M)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise LoadError(Failure("invalid_dependencies", f"{file} cannot be read: {error}")) from None
    if not listed:
        return None
    # A path in the file means something else in another folder.
    place = str(file.parent) if re.search(rb"^\s*(-e\s*)?\.|file:|'path'|'workspace'", content, re.M) else ""
    key = hashlib.sha256(repr([content, place, sys.version, sys.base_prefix]).encode()).hexdigest()[:24]
    return Needs("requirements", str(file), key, python)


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
