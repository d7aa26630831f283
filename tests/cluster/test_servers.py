import json
from pathlib import Path

import psutil
import pytest

from studio.runtime.vault import MASK
from tests.harness import Studio, run_cli, wait_for

SERVERS = 2

FILES = """
    agent = Agent("files", entry="write")

    @agent.step(pause=Pause("go", resume="read"))
    def write(size: int, ctx):
        effect(ctx, "write")
        Path("deep/empty").mkdir(parents=True)
        Path("deep/data").write_bytes(b"\\0" * size)
        Path("deep/data").chmod(0o700)
        Path("link").symlink_to("deep/data")
        Path("edited").write_text("new")
        Path("deleted").unlink()
        return pause_until_signal("go")

    @agent.step(terminal=True)
    def read(payload: str, ctx):
        effect(ctx, "read")
        names = sorted(map(str, Path().rglob("*")))
        data = [Path("link").read_text(), os.access("deep/data", os.X_OK), Path("edited").read_text()]
        return terminate([names, *data, payload])
"""
CHATTY = """
    agent = Agent("chatty", entry="tell")

    @agent.step(terminal=True)
    def tell(text: str, ctx):
        return terminate([text, dict(os.environ)])
"""
IMPATIENT = """
    agent = Agent("impatient", entry="call")

    @agent.step(terminal=True, timeout=4, max_attempts=2)
    async def call(gate: str, ctx):
        effect(ctx, "call")
        while not Path(gate).exists():
            time.sleep(0.02)
        await ctx.events.emit("anything")
        return terminate(ctx.attempts)
"""


def test_the_files_of_a_run_follow_it_to_another_server(cluster):
    cluster.deploy("files", FILES, edited="old", deleted="old")
    first, second = cluster.servers
    run_id = cluster.start_run("files", 3, on=first)
    cluster.wait_for_run(run_id, "paused")
    cluster.call("POST", f"/api/runs/{run_id}/answer", on=second, payload="a\0b")
    names = ["agent.py", "deep", "deep/data", "deep/empty", "edited", "link"]
    assert cluster.wait_for_run(run_id)["output"] == [names, "\0\0\0", True, "new", "a\0b"]
    assert [cluster.server_of(each) for each in cluster.effects(run_id)] == [first, second]
    assert Path(cluster.call("GET", f"/api/runs/{run_id}", on=second)["folder"], "edited").exists()

    too_large = cluster.wait_for_run(cluster.start_run("files", 17 * 1024 * 1024))
    assert too_large["error"]["code"] == "files_too_large"


def test_a_secret_saved_through_one_server_is_masked_by_another(cluster, postgres):
    cluster.deploy("chatty", CHATTY)
    first, second = cluster.servers
    secret = "sk-saved-for-another-agent"
    cluster.call("PUT", "/api/secrets", on=first, agent="gated", secrets={"values": {"KEY": secret}})
    run = cluster.call("POST", "/api/runs", on=second, agent="chatty", input=secret, wait=True)
    assert run["input"] == run["output"][0] == MASK
    assert postgres.password not in json.dumps(run)


def test_an_id_with_nul_in_it_is_only_unknown(cluster):
    assert cluster.request(cluster.servers[0], "GET", "/api/runs/a%00b").status_code == 404


def test_a_busy_server_shares_its_work(cluster):
    gate = cluster.scratch / "shared-gate"
    started = [cluster.start_run("gated", str(gate), on=cluster.servers[0]) for _ in range(40)]
    gate.touch()
    assert {cluster.wait_for_run(each)["status"] for each in started} == {"completed"}
    assert {cluster.server_of(cluster.effects(each)[0]) for each in started} == set(cluster.servers)


def test_a_server_that_drains_finishes_its_step_and_hands_the_run_on(cluster):
    run_id, server, gate = cluster.start_gated()
    server.is_up = False
    server.process.terminate()
    wait_for(lambda: cluster.request(server, "GET", "/healthz").status_code == 503, "a failing /healthz")
    gate.touch()
    run = cluster.wait_for_run(run_id)
    server.stop()
    assert server.process.returncode == 0
    server.start()
    assert [each["status"] for each in run["attempts"]] == ["completed", "completed"]
    assert [cluster.server_of(each) is server for each in cluster.effects(run_id)] == [True, False]


def test_a_thawed_server_kills_the_worker_of_a_run_that_it_lost(cluster):
    run_id, server, gate = cluster.start_gated()
    server.freeze()
    wait_for(lambda: len(cluster.effects(run_id)) == 2, "a takeover", 60)
    server.thaw()
    stale, current = (int(each[3]) for each in cluster.effects(run_id))
    wait_for(lambda: not psutil.pid_exists(stale), "the end of the stale worker")
    assert psutil.pid_exists(current)
    gate.touch()
    assert cluster.wait_for_run(run_id)["status"] == "completed"
    assert [each[1] for each in cluster.effects(run_id)] == ["wait", "wait", "after"]
    assert cluster.wait_for_run(cluster.start_run("gated", str(gate), on=server))["status"] == "completed"


def test_a_step_that_times_out_waiting_for_the_database_uses_up_no_attempt(cluster, postgres):
    cluster.deploy("impatient", IMPATIENT)
    run_id = cluster.start_run("impatient", str(gate := cluster.scratch / "outage-gate"))
    [began] = wait_for(lambda: cluster.effects(run_id))
    postgres.crash()
    gate.touch()
    refused = cluster.request(cluster.servers[0], "GET", f"/api/runs/{run_id}")
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "database_down")
    wait_for(lambda: not psutil.pid_exists(int(began[3])), "the step's timeout")
    postgres.start()
    run = cluster.wait_for_run(run_id)
    assert ([each["status"] for each in run["attempts"]], run["output"]) == (["interrupted", "completed"], 0)


@pytest.mark.parametrize("key", ["another-key", ""])
def test_a_server_with_another_key_is_refused(cluster, key):
    done = cluster.new_server(f"stranger-{key}", key).cli("serve", "--port", "0")
    assert done.returncode and "encrypted with another key" in done.stderr
    assert ("STUDIO_SECRET_KEY is not set" in done.stderr) == (not key)


def test_a_studio_is_refused_the_database_of_a_cloud(cluster, tmp_path):
    done = run_cli(tmp_path, "runs", STUDIO_DATABASE_URL=cluster.url)
    assert done.returncode and "each need their own" in done.stderr


@pytest.mark.parametrize(
    "url",
    ["postgresql://studio:hunter2@127.0.0.1:PORT/x", "mysql://u:hunter2@h/x", "postgres://u:a@hunter2@h/x"],
)
def test_a_bad_database_is_refused_without_its_password(postgres, tmp_path, url):
    arguments = ["cloud", "serve", "--port", "0", "--database", url.replace("PORT", str(postgres.port))]
    done = run_cli(tmp_path, *arguments)
    assert done.returncode and "database" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_a_terminal_does_not_get_the_database_of_its_studio(postgres, tmp_path):
    with Studio(
        tmp_path, tmp_path / "project", STUDIO_DATABASE_URL=postgres.database_for(tmp_path)
    ) as studio:
        (tmp_path / "user" / ".bash_profile").write_text("env > ~/draft; mv ~/draft ~/variables")
        (tmp_path / "user" / ".bashrc").symlink_to(".bash_profile")
        studio.call("POST", "/api/sessions", project=studio.project)
        wait_for((variables := tmp_path / "user" / "variables").exists, "the shell")
    assert postgres.password not in variables.read_text()
    assert not (studio.home / "studio.db").exists()
