import contextlib
import socket
import stat
import subprocess

import httpx

from studio.server.instance import DEFAULT_PORT
from studio.templates.scaffold import DEFAULT_TEMPLATE, copy_sample, scaffold
from tests.harness import STUDIO, Studio, environment, run_cli


def test_a_second_launch_opens_its_folder_in_the_running_studio(studio, tmp_path):
    second = studio.cli(tmp_path, "--no-open", STUDIO_TOKEN="")
    assert second.returncode == 0
    link = httpx.URL(second.stdout.split()[-1])
    roots = {each["id"]: each["root"] for each in studio.call("GET", "/api/state")["projects"]}
    assert (link.port, roots[link.params["project"]]) == (studio.port, str(tmp_path))


def test_a_busy_default_port_moves_on_and_the_token_is_kept_private(tmp_path):
    with socket.socket() as taken:
        taken.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with contextlib.suppress(OSError):  # Someone else has it, which does as well.
            taken.bind(("127.0.0.1", DEFAULT_PORT))
            taken.listen()
        command, env = [*STUDIO, "--sample", "--no-open"], environment(tmp_path, STUDIO_TOKEN="")
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                port = httpx.URL(process.stdout.readline().split()[-1]).port
                headers = {"Authorization": f"Bearer {(tmp_path / 'home' / 'token').read_text()}"}
                state = httpx.get(
                    f"http://127.0.0.1:{port}/api/state", headers=headers, trust_env=False
                ).json()
            finally:
                process.terminate()
    assert (port != DEFAULT_PORT, process.returncode) == (True, 0)
    assert state["projects"][0]["root"] == str(tmp_path / "home" / "sample")
    for name in ("token", "secret.key", "studio.lock", "studio.db"):
        assert stat.S_IMODE((tmp_path / "home" / name).stat().st_mode) == 0o600


def test_a_busy_port_that_was_asked_for_is_an_error(studio, tmp_path):
    result = run_cli(tmp_path, tmp_path, "--no-open", "--port", studio.port)
    assert (result.returncode, f"Port {studio.port} is in use" in result.stderr) == (1, True)


def test_opening_checking_and_running_write_nothing_into_the_project(tmp_path):
    copy_sample(root := tmp_path / "shop")

    def listing():
        return {each: each.stat().st_mtime_ns for each in [root, *root.rglob("*")]}

    before = listing()
    with Studio(tmp_path, root) as studio:
        assert len(studio.map()["agents"]) == 5
        assert studio.call("POST", "/api/agents/check", path=str(root))["problems"] == []
        assert studio.run(root / "ledger")["status"] == "completed"
    assert listing() == before


def test_a_home_inside_the_project_stays_off_its_map(tmp_path):
    scaffold(tmp_path / "only", DEFAULT_TEMPLATE)
    with Studio(tmp_path, tmp_path) as studio:
        studio.run(tmp_path / "only")
        found = studio.call("GET", f"/api/projects/{studio.project}/map", refresh=True)
    assert [agent["id"] for agent in found["agents"]] == ["only/agent.py:only"]
