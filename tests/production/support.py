import subprocess

import httpx

from tests.harness import STUDIO, environment, run_cli

VERSIONED = """
    agent = Agent("NAME", entry="begin")

    class Request(BaseModel):
        pause: bool = False

    @agent.step(next=["finish"], pause=Pause("NAME.go", resume="finish"))
    def begin(request: Request, ctx):
        return pause_until_signal("NAME.go", correlation_id="key") if request.pause else goto("finish")

    @agent.step(terminal=True)
    def finish(_: None, ctx):
        return terminate(["one", os.environ.get("KEY", "")[::-1]])
"""


def deploy(studio, folder, **options):
    return studio.call("POST", "/api/deployments", agent=str(folder), **options)


def refusal(studio, path, **body):
    response = studio.http.post(
        path, json={name: str(v) if name == "agent" else v for name, v in body.items()}
    )
    assert response.status_code >= 400, response.text
    return response.json()["error"]


def version(studio, folder, **options):
    return studio.run(folder, target="prod", **options)["output"][0]


class Cloud:
    """A real `studio cloud serve` on SQLite."""

    def __init__(self, scratch, **env):
        self.scratch, self.port, self._env = scratch, 0, env

    def start(self):
        command = [*STUDIO, "cloud", "serve", "--port", str(self.port)]
        with (self.scratch / "cloud.log").open("a") as log:
            env = environment(self.scratch, **self._env)
            self.process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        line = self.process.stdout.readline()
        assert "http://" in line, self.log()
        self.url = line.split()[-1]
        self.port = httpx.URL(self.url).port
        return self

    def stop(self):
        self.process.terminate()
        self.process.communicate(timeout=60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def log(self):
        return (self.scratch / "cloud.log").read_text()

    def cli(self, *arguments, **options):
        return run_cli(self.scratch, "cloud", *arguments, **self._env, **options)

    def new_key(self, scope="deploy"):
        return self.cli("key", "create", "--scope", scope).stdout.strip()

    def request(self, key, method, path, **options):
        headers = {"Authorization": f"Bearer {key}"}
        return httpx.request(
            method, self.url + path, headers=headers, trust_env=False, verify=False, timeout=60, **options
        )
