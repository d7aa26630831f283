import ast
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.scan.support import Project


@pytest.fixture
def project(tmp_path: Path) -> Project:
    root = tmp_path / "project"
    root.mkdir()
    return Project(root)


@pytest.fixture
def parses(monkeypatch: pytest.MonkeyPatch) -> Iterator[list[str]]:
    """The text of each file as it is parsed."""
    seen: list[str] = []
    real = ast.parse

    def counting(source, *args, **kwargs):
        seen.append(source)
        return real(source, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", counting)
        yield seen
