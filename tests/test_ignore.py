from pathlib import Path

import pytest

from studio.ignore import is_ignored, walk


def kept(root: Path, files: dict[str, str], folder: str = "") -> set[str]:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    found = {path for path, entry in walk(root, folder) if not entry.is_dir()}
    assert folder or found == {path for path in files if not is_ignored(root, path)}
    return {path for path in found if not path.endswith(".gitignore")}


def test_dependencies_and_environments_are_never_entered(tmp_path: Path):
    paths = ["a.py", "web/node_modules/x.js", ".git/HEAD", "any/pyvenv.cfg", "any/lib/x.py", "c/conda-meta/h"]
    assert kept(tmp_path, dict.fromkeys(paths, "")) == {"a.py"}


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("*.log", {"a.py", "sub/a.py"}),
        ("/a.py", {"sub/a.py", "sub/b.log"}),
        ("sub/", {"a.py"}),
        ("sub/**", {"a.py"}),
        ("*/", {"a.py"}),
        ("**/a.py", {"sub/b.log"}),
        ("*\n!*/\n!*.py", {"a.py", "sub/a.py"}),
        ("sub/**\n!sub/a.py", {"a.py", "sub/a.py"}),
        ("*.log\n!sub/", {"a.py", "sub/a.py"}),
        ("sub/\n!sub/a.py", {"a.py"}),
        ("\ufeff*.log\r\n# note\r\n", {"a.py", "sub/a.py"}),
    ],
)
def test_gitignore_rules_apply_as_in_git(tmp_path: Path, rules: str, left: set[str]):
    assert kept(tmp_path, {".gitignore": rules, "a.py": "", "sub/a.py": "", "sub/b.log": ""}) == left


@pytest.mark.parametrize("invalid", ["!", "a\\", "[z-a]", "[", "[[a]", "***/["])
def test_an_invalid_pattern_is_passed_over(tmp_path: Path, invalid: str):
    assert kept(tmp_path, {".gitignore": f"{invalid}\n*.log", "x.py": "", "x.log": ""}) == {"x.py"}


def test_an_inner_gitignore_overrides_an_outer_one_from_any_starting_folder(tmp_path: Path):
    files = {".gitignore": "*.log", "s/.gitignore": "!keep.log", "s/keep.log": "", "s/x.log": "", "a.py": ""}
    assert kept(tmp_path, files) == {"s/keep.log", "a.py"}
    assert kept(tmp_path, files, "s") == {"s/keep.log"}


def test_a_link_to_a_folder_is_listed_and_not_entered(tmp_path: Path):
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [path for path, _ in walk(tmp_path)] == ["loop"]
