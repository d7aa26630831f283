import os
import subprocess
from pathlib import Path

from tests.harness import write_agent

LISTS_FILES = """
    agent = Agent("NAME", entry="look")

    @agent.step(terminal=True)
    def look(_, ctx):
        here = Path(__file__).parent
        files = [each for each in here.rglob("*") if each.is_file() and "__pycache__" not in each.parts]
        return terminate(sorted(str(each.relative_to(here)) for each in files))
"""


def test_ignored_files_and_keys_stay_out(studio, agent):
    folder = agent(LISTS_FILES)
    for name in (
        ".env",
        ".env.local",
        "server.pem",
        "prompts/a.txt",
        "build/out",
        "env/pyvenv.cfg",
        "env/x.py",
    ):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("")
    (folder / ".gitignore").write_text("build/\n")
    os.mkfifo(folder / "pipe")
    assert studio.run(folder)["output"] == [".gitignore", "agent.py", "prompts/a.txt"]


def test_project_packages_come_along_and_an_edit_is_seen_at_once(studio, agent):
    package = studio.root / "src" / "toolbox"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from .words import word\n")
    (package / "words.py").write_text(
        "from pathlib import Path\nword = Path(__file__).with_name('w').read_text()\n"
    )
    (studio.root / "common.py").write_text("mark = '!'\n")
    folder = agent("""
        from toolbox import word
        from sibling import twice
        import common
        agent = Agent("NAME", entry="say")

        @agent.step(terminal=True)
        def say(_, ctx):
            return terminate(twice(word) + common.mark)
    """)
    (folder / "sibling.py").write_text("def twice(text): return text * 2\n")
    for word in "abc":
        (package / "w").write_text(word)
        assert studio.run(folder)["output"] == f"{word}{word}!"


def test_an_agent_in_a_package_may_import_relatively(studio):
    package = studio.root / "shop"
    folder = write_agent(
        package / "pricing",
        """
        from ..rates import RATE
        agent = Agent("pricing", entry="price")

        @agent.step(terminal=True)
        def price(_, ctx):
            return terminate([RATE, __name__])
        """,
    )
    for each in (package, folder):
        (each / "__init__.py").touch()
    (package / "rates.py").write_text("RATE = 3\n")
    assert studio.run(folder)["output"] == [3, "shop.pricing.agent"]


def test_a_steps_writes_reach_neither_the_project_nor_a_later_run(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="scribble")

        @agent.step(terminal=True)
        def scribble(_, ctx):
            before = [Path("data").read_text(), Path(__file__).with_name("note").exists()]
            Path("data").write_text("changed")
            Path(__file__).with_name("note").touch()
            return terminate(before)
    """)
    (folder / "data").write_text("original")
    runs = [studio.run(folder) for _ in range(2)]
    assert [run["output"] for run in runs] == [["original", False]] * 2
    assert sorted(each.name for each in folder.iterdir()) == ["agent.py", "data"]
    assert [(each.name, each.read_text()) for each in Path(runs[0]["folder"]).iterdir()] == [
        ("data", "changed")
    ]


def test_a_folder_past_the_size_limit_is_refused_naming_the_largest_file(studio, agent):
    folder = agent(LISTS_FILES)
    with (folder / "model.bin").open("wb") as file:
        file.truncate(51 << 20)
    error = studio.http.post("/api/runs", json={"agent": str(folder)}).json()["error"]
    assert error["code"] == "revision_too_large"
    assert "model.bin" in error["message"]


def history(studio, folder):
    runs = [run["id"] for run in studio.call("GET", "/api/runs", agent=str(folder))]
    return runs, [each["name"] for each in studio.call("GET", "/api/secrets", agent=str(folder))]


def test_moving_an_agent_or_its_project_or_using_a_worktree_keeps_runs_and_secrets(studio, tmp_path):
    root = tmp_path / "first"
    folder = write_agent(root / "old", LISTS_FILES)
    project = studio.call("POST", "/api/projects", root=str(root))
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="value")
    expected = [studio.run(folder)["id"]], ["KEY"]

    assert history(studio, folder.rename(root / "new")) == expected

    root = root.rename(tmp_path / "second")
    assert studio.call("POST", "/api/projects", root=str(root))["id"] == project["id"]
    assert history(studio, root / "new") == expected

    git = ["git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (
        ["init"],
        ["add", "."],
        ["commit", "-m", "First"],
        ["worktree", "add", tmp_path / "tree"],
    ):
        subprocess.run([*git, *arguments], check=True, capture_output=True, env={"PATH": os.environ["PATH"]})
    assert history(studio, tmp_path / "tree" / "new") == expected


def test_a_namesake_gets_none_of_an_agents_secrets(studio, agent, tmp_path):
    folder = agent(LISTS_FILES)
    studio.call("PUT", "/api/secrets", agent=str(folder), name="KEY", value="value")
    source = LISTS_FILES.replace("NAME", folder.name)
    for namesake in (studio.root / "copy", tmp_path / "elsewhere" / "copy"):
        assert history(studio, write_agent(namesake, source)) == ([], [])


def test_a_validator_and_an_import_see_the_agents_files_in_every_run(studio, agent):
    folder = agent("""
        from pydantic import FilePath
        Path("opened-on-import.log").touch()
        agent = Agent("NAME", entry="read")

        @agent.step(terminal=True)
        def read(file: FilePath, ctx):
            return terminate([file.read_text(), os.getpid()])
    """)
    (folder / "codes").write_text("A")
    first, second = (studio.run(folder, "codes")["output"] for _ in range(2))
    assert (first[0], first) == ("A", second)


def test_a_file_that_a_step_removed_stays_removed_after_a_pause(studio, agent):
    folder = agent("""
        agent = Agent("NAME", entry="take")

        @agent.step(pause=Pause("go", resume="look"))
        def take(_, ctx):
            Path("todo").unlink()
            return pause_until_signal("go")

        @agent.step(terminal=True)
        def look(_, ctx):
            return terminate(os.listdir())
    """)
    (folder / "todo").touch()
    run_id = studio.run(folder)["id"]
    studio.call("POST", f"/api/runs/{run_id}/answer")
    assert studio.wait_for_run(run_id)["output"] == ["agent.py"]


def test_an_ignored_module_stays_out_and_the_error_says_so(studio, agent):
    folder = agent("    import local_keys" + LISTS_FILES)
    (folder / "local_keys.py").write_text("KEY = 'kept-out-of-revisions'")
    (folder / ".gitignore").write_text("local_keys.py")
    assert (
        ".gitignore" in studio.http.post("/api/runs", json={"agent": str(folder)}).json()["error"]["message"]
    )
    assert not any(b"kept-out-of-revisions" in each.read_bytes() for each in studio.home.glob("studio.db*"))
