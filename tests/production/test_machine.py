"""The life of the built-in target."""

import json

import httpx
import psutil

from tests.harness import TOKEN, Studio, run_cli, wait_for, write_agent
from tests.production.support import VERSIONED, deploy, version


def answers(url):
    try:
        return httpx.get(url + "/healthz", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


def test_it_keeps_its_port_and_runs_comes_back_from_a_crash_and_ends_with_the_studio(tmp_path):
    folder = write_agent(tmp_path / "project" / "kept", VERSIONED)
    with Studio(tmp_path, folder.parent) as studio:
        deploy(studio, folder)
        paused = studio.run(folder, {"pause": True}, target="prod")
        url = studio.call("GET", "/api/targets")[0]["url"]
        for path in ("/", "/api/state", "/api/deployments"):
            response = httpx.get(url + path, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False)
            assert response.status_code == 401

        [process] = [
            p for p in psutil.Process(studio.process.pid).children() if "studio.server.machine" in p.cmdline()
        ]
        process.kill()
        wait_for(lambda: not process.is_running())
        wait_for(lambda: answers(url), "its restart")

        studio.kill()
        wait_for(lambda: not answers(url), "its end")
        studio.start()
        wait_for(lambda: answers(url), "its start")
        studio.call("POST", f"/api/runs/{paused['id']}/answer")
        assert studio.wait_for_run(paused["id"])["status"] == "completed"
        assert version(studio, folder) == "one"


def test_commands_deploy_and_run_with_no_studio_and_leave_nothing_listening(tmp_path):
    folder = write_agent(tmp_path / "project" / "alone", VERSIONED)

    def cli(*arguments, code=0):
        result = run_cli(tmp_path, *arguments)
        assert result.returncode == code, result.stdout + result.stderr
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    assert "+ step begin" in cli("deploy", folder, "--dry-run")
    first = cli("deploy", folder, "--json")["revision"]
    paused = cli("run", folder, "--prod", "--input", '{"pause": true}', "--json", code=3)
    assert f"{paused['id']} is" in cli("signal", "NAME.go", "key", "--prod")
    assert cli("runs", paused["id"], "--json")["status"] == "completed"
    write_agent(folder, VERSIONED.replace('"one"', '"two"'))
    assert "~ step finish" in cli("deploy", folder)
    assert cli("rollback", folder, "--json") == {"revision": first}
    assert not answers(cli("targets", "--json")[0]["url"])
