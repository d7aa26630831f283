"""A Studio and a server of the user's own."""

import base64
import hashlib
import json

import pytest

from tests.harness import wait_for
from tests.production.support import VERSIONED, deploy, refusal, version


@pytest.fixture(scope="module")
def key(studio, cloud):
    key = cloud.new_key()
    assert studio.cli("login", cloud.url, input=key + "\n").returncode == 0
    return key


def test_login_refuses_plain_http_to_another_host_and_a_wrong_key(studio, cloud):
    assert refusal(studio, "/api/targets", url="http://agents.example", key="x")["code"] == "insecure_url"
    assert refusal(studio, "/api/targets", url="agents.example", key="x")["code"] == "invalid_url"
    assert refusal(studio, "/api/targets", url=cloud.url, key="wrong")["code"] == "bad_key"
    assert [each["id"] for each in studio.call("GET", "/api/targets")] == ["machine"]


def test_a_deploy_goes_to_the_server_whose_key_is_nowhere_in_clear(studio, cloud, key, agent):
    folder = agent(VERSIONED)
    assert deploy(studio, folder)["target"] == cloud.url.removeprefix("http://")
    assert version(studio, folder) == "one"
    assert refusal(studio, "/api/runs", agent=folder, target="machine")["code"] == "not_deployed"
    assert key not in studio.http.get("/api/state").text + studio.http.get("/api/keys").text
    files = [*studio.home.rglob("*"), *(cloud.scratch / "home").rglob("*")]
    assert not any(key.encode() in each.read_bytes() for each in files if each.is_file())


def test_a_run_key_runs_and_does_nothing_else_until_it_is_revoked(studio, cloud, key, agent):
    folder = agent(VERSIONED)
    revision = deploy(studio, folder)["revision"]
    made = studio.call("POST", "/api/keys", name="snippet")
    start = {"agent": folder.name, "wait": True}
    assert cloud.request(made["key"], "POST", "/api/runs", json=start).json()["output"][0] == "one"
    for method, path, body in [
        ("POST", "/api/runs", {**start, "revision": revision}),
        ("GET", "/api/runs", None),
        ("POST", "/api/revisions", {}),
        ("POST", "/api/keys", {"name": "more"}),
        ("POST", "/api/deployments/rollback", {"agent": folder.name}),
        ("GET", f"/api/secrets?agent={folder.name}", None),
    ]:
        assert cloud.request(made["key"], method, path, json=body).status_code == 403, path
    assert refusal(studio, "/api/targets", url=cloud.url, key=made["key"])["code"] == "run_key"

    assert cloud.cli("key", "revoke", made["id"]).returncode == 0
    assert (
        cloud.request(made["key"], "POST", "/api/runs", json=start).json()["error"]["code"] == "revoked_key"
    )
    assert len(studio.call("GET", "/api/runs", agent=str(folder), target="prod")) == 1


def test_the_server_has_no_route_of_the_studios(cloud, key):
    for path in ("/api/state", "/api/folders", "/api/sessions", "/api/projects/production/source"):
        assert cloud.request(key, "GET", path).status_code == 404


def bundle(files, content=b"", roots=(".",)):
    digest = hashlib.sha256(content).hexdigest()
    graph = {"id": "a.py:a", "name": "a", "kind": "sdk", "file": "a.py", "line": 1}
    manifest = {"name": "a", "file": "a.py", "module": "a", "import_roots": roots, "executables": []}
    return {
        "manifest": {**manifest, "files": dict.fromkeys(["a.py", *files], digest)},
        "contents": [base64.b64encode(content).decode()],
        "graph": {**graph, "entry": [], "steps": [], "transitions": []},
        "provenance": {"origin": "test", "repository": None, "source": "test"},
    }


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (bundle(["../outside"]), "invalid_bundle"),
        (bundle(["/outside"]), "invalid_bundle"),
        (bundle(["a.py/below"]), "invalid_bundle"),
        (bundle([], roots=[".."]), "invalid_bundle"),
        ({**bundle([], b"x"), "contents": []}, "invalid_bundle"),
        (bundle(map(str, range(5000))), "revision_too_large"),
        (bundle(map(str, range(60)), b"x" * 2**20), "revision_too_large"),
    ],
    ids=["parent", "absolute", "below_a_file", "import_root", "no_content", "many", "large"],
)
def test_a_bad_bundle_is_refused_and_changes_nothing(cloud, key, body, code):
    before = cloud.request(key, "GET", "/api/deployments").json()
    assert cloud.request(key, "POST", "/api/revisions", json=body).json()["error"]["code"] == code
    assert cloud.request(key, "GET", "/api/deployments").json() == before


def test_an_unreachable_server_keeps_its_last_known_state_and_is_marked(studio, cloud, key, agent):
    folder = agent(VERSIONED)
    deploy(studio, folder)

    def standings():
        return studio.call("GET", f"/api/projects/{studio.project}/deployments")

    before = standings()["agents"]
    cloud.stop()
    try:
        assert wait_for(lambda: standings()["target"]["problem"])
        assert standings()["agents"] == before != []
        assert refusal(studio, "/api/runs", agent=folder, target="prod")["code"] == "unreachable"
        assert studio.call("GET", "/api/waiting")["unreachable"] == [standings()["target"]["id"]]
        assert studio.run(folder)["status"] == "completed"
    finally:
        cloud.start()
    assert (version(studio, folder), standings()["target"]["problem"]) == ("one", None)


def test_logging_out_goes_back_to_this_machine(studio, cloud, key):
    assert studio.cli("logout").returncode == 0
    assert [
        (each["id"], each["is_current"]) for each in json.loads(studio.cli("targets", "--json").stdout)
    ] == [("machine", True)]
