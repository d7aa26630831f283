import os
import shutil

import pytest

from studio.errors import NotFoundError
from studio.scan.project import Scanner, scan_project
from tests.scan.support import SDK, Project, chain, codes, named, outline

USES_NAMES = f"""{SDK}
from names import CHILD
agent = Agent("parent", entry="go")
@agent.step(terminal=True)
async def go(_: None, ctx):
    await ctx.agents.run(CHILD)
"""


def test_project_code_is_never_run(project: Project):
    project.write("a.py", f"open({str(project.root / 'ran')!r}, 'w')\n" + chain("a", "go"))
    assert outline(project.scan()) == {"a": ["go"]}
    assert os.listdir(project.root) == ["a.py"]  # noqa: PTH208


def test_a_missing_root_is_an_error_and_not_an_empty_map(project: Project):
    with pytest.raises(NotFoundError):
        scan_project(project.root / "nowhere")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("# note", "# coding: latin-1").encode("latin-1"),
    ],
    ids=["bom", "crlf", "cr", "latin-1"],
)
def test_how_a_file_was_saved_does_not_change_the_map(project: Project, saved):
    text = '# note\n"""Café \\d."""\n' + chain("reçu", "go").replace("terminate()", "terminate(\n'é')")
    project.write("my agents/reçu/agent.py", text)
    clean = project.scan()
    project.write("my agents/reçu/agent.py", saved(text))
    assert project.scan() == clean
    assert (clean.agents[0].id, clean.problems) == ("my agents/reçu/agent.py:reçu", ())


def test_a_symlink_loop_does_not_change_the_map(project: Project):
    project.write("a/agent.py", chain("a", "go"))
    clean = project.scan()
    (project.root / "a/loop").symlink_to(project.root)
    (project.root / "a/dangling.py").symlink_to("nowhere")
    assert project.scan() == clean


def test_files_that_cannot_be_read_are_skipped_and_named(project: Project):
    project.write("good.py", chain("good", "go"))
    project.write("binary.py", b"\0\1\2")
    project.write("huge.py", "#" * 1_000_001)
    project.write("deep.py", chain("deep", "go") + "x = " + "-" * 100_000 + "1")
    os.mkfifo(project.root / "pipe.py")
    (project.root / "self.py").symlink_to("self.py")
    found = project.scan()
    assert outline(found) == {"good": ["go"]}
    assert {(problem.code, problem.file) for problem in found.problems} == {
        ("file_skipped", f"{name}.py") for name in ("binary", "huge", "deep", "pipe", "self")
    }


def test_a_cold_scan_reports_syntax_errors_in_agent_files_only(project: Project):
    project.write("agent.py", chain("a", "go") + "def (")
    project.write("unrelated.py", "def (")
    assert [(p.code, p.file, p.line) for p in project.scan().problems] == [("syntax_error", "agent.py", 6)]


@pytest.mark.parametrize("saves", [[chain("a", "go") + "def ("], ["def ("], ["", "def ("]])
def test_a_file_that_stops_parsing_keeps_its_last_graph_until_it_is_fixed(project: Project, saves: list[str]):
    project.write("agent.py", chain("a", "go"))
    scanner = Scanner(project.root)
    clean = scanner.refresh()
    for text in saves:
        project.write("agent.py", text)
        broken = scanner.refresh()
    assert (outline(broken), broken.agents[0].stale, codes(broken)) == ({"a": ["go"]}, True, ["syntax_error"])
    assert scanner.refresh() is broken
    project.write("agent.py", chain("a", "go"))
    assert scanner.refresh() == clean


def test_a_save_costs_one_parse_and_leaves_other_agents_as_they_were(project: Project, parses: list[str]):
    for number in range(50):
        project.write(f"a{number}/agent.py", chain(f"a{number}", "go"))
        project.write(f"a{number}/unrelated.py", "x = 1")
    project.write("parent.py", USES_NAMES)
    project.write("names.py", "CHILD = 'a1'")
    scanner = Scanner(project.root)
    before = scanner.refresh()
    assert len(parses) == 52

    parses.clear()
    project.write("names.py", "CHILD = 'a2'")
    after = scanner.update(["names.py"])
    assert parses == ["CHILD = 'a2'"]
    assert [edge.target for edge in after.edges] == ["a2/agent.py:a2"]
    assert [new.name for old, new in zip(before.agents, after.agents, strict=True) if old is not new] == [
        "parent"
    ]


def test_a_broken_import_makes_the_agents_that_use_it_stale(project: Project):
    project.write("parent.py", USES_NAMES)
    project.write("child.py", chain("child", "go"))
    project.write("names.py", "CHILD = 'child'")
    scanner = Scanner(project.root)
    edges = scanner.refresh().edges
    project.write("names.py", "CHILD = '")
    found = scanner.refresh()
    assert (named(found, "parent").stale, named(found, "child").stale, found.edges) == (True, False, edges)


def test_after_each_change_the_map_equals_that_of_a_fresh_scan(project: Project):
    scanner = Scanner(project.root)
    extra_step = "from agent import agent\n@agent.step(terminal=True)\ndef extra(_, ctx): ..."
    for path, text in [
        ("parent.py", USES_NAMES),
        ("names.py", "CHILD = 'child'"),
        ("kids/agent.py", chain("child", "go")),
        ("kids/more.py", extra_step),
        ("twin.py", chain("child", "go")),
        ("kids/agent.py", chain("renamed", "go")),
        ("names.py", "CHILD = 'renamed'"),
        (".gitignore", "kids/"),
        (".gitignore", ""),
        ("kids/more.py", "x = 1"),
        ("kids/pyvenv.cfg", ""),
        ("kids", None),
        ("names.py", None),
    ]:
        if text is None:
            (shutil.rmtree if path == "kids" else os.remove)(project.root / path)
        else:
            project.write(path, text)
        assert scanner.update([path]) == project.scan(), path
