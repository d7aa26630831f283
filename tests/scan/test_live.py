import asyncio
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator, Callable

import psutil
import pytest

from studio.errors import NotFoundError, UnavailableError
from studio.graph.model import Map
from studio.scan.live import LiveMap
from tests.scan.support import Project, chain, codes, named, outline


class Watched:
    def __init__(self, project: Project) -> None:
        self.changed = asyncio.Event()
        self.live = LiveMap(project.root, self.changed.set)

    async def until(self, holds: Callable[[Map], bool]) -> Map:
        async with asyncio.timeout(30):
            while not holds(found := await self.live.current()):
                await self.changed.wait()
                self.changed.clear()
        return found

    async def shows(self, **agents: list[str]) -> Map:
        return await self.until(lambda found: outline(found) == agents)


@pytest.fixture
async def watched(project: Project) -> AsyncIterator[Watched]:
    project.write("a/agent.py", chain("a", "go"))
    watched = Watched(project)
    await watched.live.refresh()
    yield watched
    await watched.live.close()


def scan_process(project: Project) -> psutil.Process:
    children = psutil.Process().children(recursive=True)
    (found,) = (c for c in children if c.status() != "zombie" and str(project.root.resolve()) in c.cmdline())
    return found


async def test_a_save_reaches_the_map_and_other_agents_stay_the_same_objects(project, watched):
    project.write("b.py", chain("b", "go"))
    before = await watched.shows(a=["go"], b=["go"])
    project.write("a/agent.py", chain("a", "go", "more"))
    after = await watched.shows(a=["go", "more"], b=["go"])
    assert named(after, "b") is named(before, "b")
    assert await watched.live.refresh() is after


async def test_a_syntax_error_keeps_the_last_graph_and_recovers_by_itself(project, watched):
    project.write("a/agent.py", chain("a", "go") + "def (")
    found = await watched.until(lambda found: codes(found) == ["syntax_error"])
    assert (outline(found), found.agents[0].stale, found.problems[0].line) == ({"a": ["go"]}, True, 6)
    project.write("a/agent.py", chain("a", "fixed"))
    found = await watched.shows(a=["fixed"])
    assert not (found.agents[0].stale or found.problems)


async def test_saves_by_rename_are_seen(project, watched):
    for step in ("one", "two"):
        project.write("a/.agent.py.tmp", chain("a", step)).replace(project.root / "a/agent.py")
        assert await watched.shows(a=[step]) == project.scan()


async def test_new_moved_and_replaced_folders_are_watched(project, watched):
    project.write("new é/deep/agent.py", chain("b", "go"))
    await watched.shows(a=["go"], b=["go"])
    (project.root / "new é").rename(project.root / "moved")
    await watched.until(lambda found: found == project.scan())
    shutil.rmtree(project.root / "a")
    project.write("a/agent.py", chain("a", "again"))
    await watched.shows(a=["again"], b=["go"])
    project.write("a/agent.py", chain("a", "later"))
    project.write("moved/deep/agent.py", chain("b", "later"))
    await watched.shows(a=["later"], b=["later"])


async def test_a_branch_switch_gives_the_map_of_that_branch(project, watched):
    def git(*arguments: str) -> None:
        identity = ("-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false")
        subprocess.run(["git", *identity, *arguments], cwd=project.root, check=True, capture_output=True)

    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "One")
    git("switch", "-c", "other")
    git("rm", "-r", "a")
    project.write("b/agent.py", chain("b", "go"))
    git("add", ".")
    git("commit", "-m", "Two")
    for branch, name in [("main", "a"), ("other", "b"), ("main", "a")]:
        git("switch", branch)
        assert await watched.shows(**{name: ["go"]}) == project.scan()


@pytest.mark.parametrize("watch", [True, False])
async def test_a_file_that_was_just_written_is_seen_at_once(project: Project, watch: bool):
    live = LiveMap(project.root, watch=watch)
    folder = project.root / "a"
    for number in range(30):
        file = project.write("a/agent.py", chain("a", f"step{number % 10}"))
        assert outline(await live.current(folder)) == {"a": [f"step{number % 10}"]}
    file.unlink()
    assert not (await live.current(folder)).agents
    await live.close()


@pytest.mark.parametrize("watch", [True, False])
async def test_a_missing_root_raises_until_it_is_back(project: Project, watch: bool):
    project.root.rmdir()
    live = LiveMap(project.root, watch=watch)
    with pytest.raises(NotFoundError):
        await live.current()
    project.write("agent.py", chain("a", "go"))
    assert outline(await live.current()) == {"a": ["go"]}
    shutil.rmtree(project.root)
    with pytest.raises(NotFoundError):
        await live.refresh()
    await live.close()


async def test_a_dead_scan_process_is_started_again(project, watched):
    before = await watched.live.current()
    scan_process(project).kill()
    assert await watched.live.refresh() is before
    project.write("a/agent.py", chain("a", "later"))
    await watched.shows(a=["later"])


async def test_a_scan_process_that_cannot_start_is_an_error(project: Project, monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    live = LiveMap(project.root)
    with pytest.raises(UnavailableError):
        await live.current()
    await live.close()


async def test_closing_ends_the_scan_process(project, watched):
    process = scan_process(project)
    await watched.live.close()
    assert not process.is_running()


async def test_the_project_cannot_shadow_the_scanner_s_imports(project: Project, monkeypatch):
    for name in ("pickle", "queue", "watchfiles"):
        project.write(f"{name}.py", "raise SystemExit(1)")
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PYTHONPATH", str(project.root))
    live = LiveMap(project.root)
    assert await live.refresh() == Map()
    await live.close()


def test_the_scan_process_ends_when_its_parent_is_killed(project: Project):
    script = (
        "import asyncio, pathlib, sys\nfrom studio.scan.live import LiveMap\n"
        "async def main():\n live = LiveMap(pathlib.Path(sys.stdin.readline().strip()))\n"
        " await live.refresh()\n print(flush=True)\n await asyncio.Event().wait()\nasyncio.run(main())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as parent:
        print(project.root, file=parent.stdin, flush=True)
        parent.stdout.readline()
        assert scan_process(project).ppid() == parent.pid
        parent.kill()
        # The scan process shares this pipe, so it reads as ended only when both have gone.
        assert parent.communicate(timeout=30)[1] == ""
